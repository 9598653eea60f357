//! Clocks and memory figures.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const ROUNDS: usize = 9;

/// The least result of each measurement. They take turns, so that a slow spell of the machine meets them all.
pub fn best_of_rounds<const N: usize>(measurements: [&dyn Fn() -> f64; N]) -> [f64; N] {
    (0..ROUNDS).fold([f64::MAX; N], |best, _| std::array::from_fn(|index| best[index].min(measurements[index]())))
}

pub fn nanoseconds_each(count: i64, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64 / count as f64
}

/// A figure of the kernel's for this process: `Threads`, or in KiB `VmRSS` now or the peak `VmHWM`.
pub fn process_status(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("this runs on Linux");
    let line = status.lines().find(|line| line.starts_with(field)).expect("the kernel reports it");
    line.split_whitespace().nth(1).and_then(|figure| figure.parse().ok()).expect("it is a number")
}

/// The resident KiB that each of `count` things takes, once one has been made.
pub fn kib_each<T>(count: usize, mut make: impl FnMut() -> T) -> f64 {
    let _code_is_paged_in = make();
    let before = process_status("VmRSS");
    let all: Vec<T> = (0..count).map(|_| make()).collect();
    (process_status("VmRSS") - before) / black_box(&all).len() as f64
}

/// The figure that a fresh process of this program prints.
pub fn run_self(arguments: &[&str]) -> f64 {
    let output = Command::new(env::current_exe().expect("it is running")).args(arguments).output();
    let output = output.expect("it can be started");
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.trim().parse().unwrap_or_else(|_| panic!("{arguments:?}: {}", String::from_utf8_lossy(&output.stderr)))
}
