//! How far a runaway script gets past its limits.

use std::time::{Duration, Instant};

use inlay::{ErrorKind, Vm};

use crate::measure::{process_status, run_self};

const TIMEOUT: Duration = Duration::from_millis(200);
const MEMORY_LIMIT_MIB: usize = 64;

fn scripts(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn report() {
    let endless = scripts(include_str!("../../../crates/inlay/tests/runaways/endless.txt"));
    let growing = scripts(include_str!("../../../crates/inlay/tests/runaways/growing.txt"));
    let (late, script) = worst(endless.chain(["sleep"]), milliseconds_late);
    println!("Latest stop after a timeout of {TIMEOUT:?}: {late:.1} ms, for `{script}`");
    let (peak, script) = worst(growing, |source| run_self(&["grow", source]) / 1024.0);
    println!("Largest process under a limit of {MEMORY_LIMIT_MIB} MiB: {peak:.1} MiB, for `{script}`");
}

fn worst<'a>(scripts: impl Iterator<Item = &'a str>, measure: impl Fn(&str) -> f64) -> (f64, &'a str) {
    let figures = scripts.map(|source| (measure(source), source));
    figures.max_by(|left, right| left.0.total_cmp(&right.0)).expect("there are scripts")
}

fn milliseconds_late(source: &str) -> f64 {
    let mut vm = Vm::builder().timeout(TIMEOUT).build().expect("the settings are valid");
    let start = Instant::now();
    assert_eq!(vm.eval::<()>(source).map_err(|error| error.kind()), Err(ErrorKind::Timeout), "{source}");
    start.elapsed().saturating_sub(TIMEOUT).as_secs_f64() * 1e3
}

pub fn peak_kib_of(source: &str) -> f64 {
    let mut vm = Vm::builder().memory_limit(MEMORY_LIMIT_MIB << 20).build().expect("the settings are valid");
    // The scripts are made for a smaller limit, and under this one a few reach their end or an error of their own.
    let outcome = vm.eval::<()>(source).map_err(|error| error.kind());
    assert!(matches!(outcome, Ok(()) | Err(ErrorKind::Memory | ErrorKind::Exception)), "{source}: {outcome:?}");
    process_status("VmHWM")
}
