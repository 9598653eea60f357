//! Two VMs on two threads, beside two processes.

use std::thread;
use std::time::Instant;

use crate::measure::run_self;

const PAIRS: usize = 15;

/// The seconds that a VM takes over a loop that allocates.
pub fn allocate() -> f64 {
    let mut vm = inlay::Vm::builder().memory_limit(64 << 20).build().expect("the settings are valid");
    let start = Instant::now();
    vm.eval::<()>("3_000_000.times { |n| [n, \"item #{n}\", Object.new] }").expect("the script is valid");
    start.elapsed().as_secs_f64()
}

fn slower_of_two(work: fn() -> f64) -> f64 {
    let workers = [(); 2].map(|()| thread::spawn(work));
    workers.into_iter().map(|worker| worker.join().expect("no worker panics")).fold(0.0, f64::max)
}

/// A machine's speed drifts, so only runs that are next to each other compare.
pub fn report() {
    let mut ratios = [(); PAIRS].map(|()| slower_of_two(allocate) / slower_of_two(|| run_self(&["allocate"])));
    ratios.sort_by(f64::total_cmp);
    println!("Time of two VMs on two threads, over two processes: {:.2}x, the median of {PAIRS}", ratios[PAIRS / 2]);
}
