//! The fuzz targets. An input may raise or meet a limit. It must not panic, abort, hang or fail a comparison.
//!
//! Some targets run whatever they are given, so the VMs here must never be given a grant.
//!
//! Drivers and grammars are read as the fuzzer starts, so a change to one needs no build.

mod compile;
mod driver;
mod engines;
mod findings;
#[path = "../../tests/differential/grammar.rs"]
#[allow(dead_code, reason = "the tests pick programs by seed")]
mod grammar;
mod tiers;

use std::cell::RefCell;
use std::{env, fs, io};

use inlay::{Builder, Vm};

/// Panics at a finding.
type Target = Box<dyn FnMut(&[u8])>;

thread_local!(static TARGET: RefCell<Option<Target>> = const { RefCell::new(None) });

/// Sets up the target that `FUZZ_TARGET` names. With `FUZZ_GO_ON` set, a finding is saved and the run goes on.
pub fn start() {
    let name = env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target");
    let target: Target = match name.as_str() {
        "compile" => Box::new(compile::compile_and_run),
        "engines" => engines::target(),
        "hot" => tiers::target("../tests/differential/hot.txt"),
        "operations" => tiers::target("../tests/differential/operations.txt"),
        _ => driver::target(&name),
    };
    TARGET.set(Some(if env::var_os("FUZZ_GO_ON").is_some() { findings::going_on(name, target) } else { target }));
}

pub fn try_input(input: &[u8]) {
    TARGET.with_borrow_mut(|target| target.as_mut().expect("it has been started")(input));
}

/// The text of a file, by its path from this package.
fn read(path: &str) -> &'static str {
    let path = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}")).leak()
}

fn limited() -> Builder {
    Vm::builder().memory_limit(32 << 20).max_depth(200).stdout(io::sink()).stderr(io::sink())
}

/// Makes a grammar's choices with a byte each, and takes the first choice once they run out.
fn chooser(input: &[u8]) -> impl FnMut(usize) -> usize {
    let mut bytes = input.iter();
    move |bound| if bound > 1 { bytes.next().map_or(0, |&byte| usize::from(byte) % bound) } else { 0 }
}
