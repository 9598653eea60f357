//! Measures what embedding costs, beside mlua (Lua 5.4) and Rhai. In this folder:
//!
//! ```sh
//! cargo run --release --example costs -- LIQUID/lib RUBY/lib/ruby/4.0.0 BASE64/lib
//! ```
//!
//! The folders are where Liquid and what it requires are found. Without them, the figures that need it are left out.

#[path = "../../../crates/inlay/examples/webhooks/client.rs"]
mod client;
mod engines;
mod images;
mod limits;
mod measure;
mod scaling;
#[path = "../../../crates/inlay/examples/webhooks/service.rs"]
mod service;
mod serving;
mod suspending;

use std::env;
use std::hint::black_box;

use engines::{Engine, Inlay, Lua, Rhai};
use measure::{best_of_rounds, kib_each, nanoseconds_each, run_self};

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
        ["used", engine] => println!("{}", each_engine!(used_kib)[engine.parse::<usize>().expect("an index")]()),
        ["grow", source] => println!("{}", limits::peak_kib_of(source)),
        ["allocate"] => println!("{}", scaling::allocate()),
        ["behaviours", engine] => println!("{}", suspending::resident_kib_each(engine)),
        ["resident", kind, ref folders @ ..] => println!("{}", images::resident_kib_each(kind, folders)),
        ref folders => report(folders),
    }
}

fn report(folders: &[&str]) {
    println!("| | Inlay | mlua | Rhai | Inlay over mlua |\n|---|--:|--:|--:|--:|");
    row("Host calls script, ns", &best_of_rounds(each_engine!(host_calls_script)));
    row("Script calls host, ns", &best_of_rounds(each_engine!(script_calls_host)));
    row("New VM, µs", &best_of_rounds(each_engine!(new_vm)));
    row("New VM and its first call, µs", &best_of_rounds(each_engine!(first_call)));
    row("Idle VM, KiB", &["0", "1", "2"].map(|engine| run_self(&["idle", engine])));
    row("The same after its first call, KiB", &["0", "1", "2"].map(|engine| run_self(&["used", engine])));
    suspending::report();
    println!();
    suspending::report_charge();
    scaling::report();
    if folders.is_empty() {
        println!("No folders were given to find Liquid in, so images and the service are not measured.");
    } else {
        images::report(folders);
        serving::report(folders);
    }
    limits::report();
}

/// The figures are Inlay's, mlua's and, where it has the feature, Rhai's.
fn row(label: &str, figures: &[f64]) {
    let rhai = figures.get(2).map(|figure| format!("{figure:.1}")).unwrap_or_default();
    println!("| {label} | {:.1} | {:.1} | {rhai} | {:.2}x |", figures[0], figures[1], figures[0] / figures[1]);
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
    kib_each(IDLE_VMS, E::new)
}

fn used_kib<E: Engine>() -> f64 {
    kib_each(IDLE_VMS, || {
        let mut engine = E::new().loaded();
        assert_eq!(engine.call_add(1), 2);
        engine
    })
}
