//! Measures what embedding costs, beside mlua (Lua 5.4) and Rhai: `cargo run --release --example costs` in this folder.

mod engines;
mod limits;
mod measure;

use std::hint::black_box;
use std::{env, thread};

use engines::{Engine, Inlay, Lua, Rhai};
use measure::{best_of_rounds, nanoseconds_each, resident_kib, run_self, thread_seconds};

const CALLS: i64 = 1_000_000;
const IDLE_VMS: usize = 1000;

/// One figure for each engine, Inlay's first.
macro_rules! each_engine {
    ($measure:ident) => {
        [&$measure::<Inlay> as &dyn Fn() -> f64, &$measure::<Lua>, &$measure::<Rhai>]
    };
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["idle", engine] => println!("{}", each_engine!(idle_kib)[engine.parse::<usize>().expect("an index")]()),
        ["grow", source] => println!("{}", limits::peak_kib_of(source)),
        _ => report(),
    }
}

fn report() {
    println!("| | Inlay | mlua | Rhai | Inlay over mlua |\n|---|--:|--:|--:|--:|");
    row("Host calls script, ns", best_of_rounds(each_engine!(host_calls_script)));
    row("Script calls host, ns", best_of_rounds(each_engine!(script_calls_host)));
    row("New VM, µs", best_of_rounds(each_engine!(new_vm)));
    row("New VM and its first call, µs", best_of_rounds(each_engine!(first_call)));
    row("Idle VM, KiB", ["0", "1", "2"].map(|engine| run_self(&["idle", engine])));
    println!("\nCPU time of each of two VMs that allocate at once, over one alone: {:.2}x", cost_of_company());
    limits::report();
}

fn row(label: &str, [inlay, lua, rhai]: [f64; 3]) {
    println!("| {label} | {inlay:.1} | {lua:.1} | {rhai:.1} | {:.2}x |", inlay / lua);
}

fn host_calls_script<E: Engine>() -> f64 {
    let mut engine = E::new().loaded();
    nanoseconds_each(CALLS, || (0..CALLS).for_each(|number| assert_eq!(engine.call_add(number), number + 1)))
}

fn script_calls_host<E: Engine>() -> f64 {
    let mut engine = E::new().loaded();
    nanoseconds_each(CALLS, || assert_eq!(engine.call_count(CALLS), CALLS))
}

fn new_vm<E: Engine>() -> f64 {
    nanoseconds_each(300, || (0..300).for_each(|_| drop(black_box(E::new())))) / 1e3
}

fn first_call<E: Engine>() -> f64 {
    nanoseconds_each(300, || (0..300).for_each(|_| assert_eq!(E::new().loaded().call_add(1), 2))) / 1e3
}

fn idle_kib<E: Engine>() -> f64 {
    let _code_is_paged_in = E::new();
    let before = resident_kib("VmRSS");
    let engines: Vec<E> = (0..IDLE_VMS).map(|_| E::new()).collect();
    (resident_kib("VmRSS") - before) / black_box(&engines).len() as f64
}

/// The median of many pairs of runs. A machine's speed drifts, so only runs that are next to each other compare.
fn cost_of_company() -> f64 {
    let mut ratios = [(); 15].map(|()| allocating_seconds(2) / allocating_seconds(1));
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}

/// The CPU time of the slowest of `threads` VMs that all allocate.
fn allocating_seconds(threads: usize) -> f64 {
    let work = || {
        let mut vm = inlay::Vm::builder().build().expect("the default settings are valid");
        let start = thread_seconds();
        vm.eval::<()>("3_000_000.times { |n| [n, \"item #{n}\", Object.new] }").expect("the script is valid");
        thread_seconds() - start
    };
    let workers: Vec<_> = (0..threads).map(|_| thread::spawn(work)).collect();
    workers.into_iter().map(|worker| worker.join().expect("no worker panics")).fold(0.0, f64::max)
}
