//! What the fuzz targets share. An input may raise or meet a limit; it must not panic, abort, hang or break a round trip.
//!
//! The compiler's target runs whatever it compiles, so the VMs here must never be given a grant.

use std::cell::RefCell;
use std::io;
use std::time::Duration;

use inlay::{Builder, ErrorKind, Script, Vm};

const CHECKS: &str = include_str!("../drivers/checks.rb");

fn limited() -> Builder {
    Vm::builder().memory_limit(32 << 20).max_depth(200).stdout(io::sink()).stderr(io::sink())
}

/// Compiles `input`, and runs it for a little while in a new VM.
pub fn compile_and_run(input: &[u8]) {
    let mut vm = limited().fuel(5_000).timeout(Duration::from_millis(100)).build().expect("the settings are valid");
    // Only `eval` takes source that is not UTF-8.
    let _ = match str::from_utf8(input) {
        Ok(source) => Script::compile("fuzz.rb", source).and_then(|script| vm.run(&script)),
        Err(_) => vm.eval(&format!("eval({input:?}.pack('C*').force_encoding('UTF-8'))")),
    };
}

/// Gives `input` to the method `exercise` that `driver` defines. The VM is kept, as loading a library is slow.
pub fn drive(driver: &str, input: &[u8]) {
    thread_local!(static KEPT: RefCell<Option<Vm>> = const { RefCell::new(None) });

    let mut vm = KEPT.take().unwrap_or_else(|| {
        let mut vm = limited().timeout(Duration::from_secs(3)).build().expect("the settings are valid");
        // On a busy machine one try may run out of time, and the next goes on with the libraries that are left.
        (0..5).find_map(|_| vm.eval::<()>(&format!("{CHECKS}\n{driver}")).ok()).expect("the driver loads");
        vm
    });
    match vm.call::<()>("exercise_bytes", (input,)) {
        Ok(()) => KEPT.set(Some(vm)),
        Err(error) if matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Memory) => {}
        Err(error) => panic!("{error}"),
    }
}
