//! Runs generated programs under every switch, and on demand in Ruby, and compares what they see.
//!
//! `DIFFERENTIAL_PROGRAMS` sets how many, and `DIFFERENTIAL_SEED` the seed of the first. `DIFFERENTIAL_RUBY` names the
//! command of a Ruby 4.0 for the ignored test.

mod grammar;
mod tiers;

use std::ops::Range;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use inlay::{Builder, Vm};

use grammar::Grammar;

const RULES: &str = include_str!("grammar.txt");
const PRELUDE: &str = include_str!("prelude.rb");
/// How many programs share one process of Ruby.
const BATCH: usize = 100;

/// The seeds that differ from Ruby 4.0.6, as docs/reliability.md describes. A change to the grammar renumbers them.
const KNOWN_TO_DIFFER: &[u64] = &[945, 1848, 2034, 3606, 3825, 5635, 7426, 8009, 8680, 9231];

/// Replaces its file with the outputs. Ruby's own compiler fails on a rare program, which is then left out.
const DRIVER: &str = r#"
outputs = DATA.read.split("\0").map do |program|
  eval(program, TOPLEVEL_BINDING)
rescue SyntaxError
  "refused"
end
File.write($0, outputs.join("\0"))
__END__
"#;

type Switch = fn(Builder) -> Builder;

const SWITCHES: &[(&str, Switch)] = &[
    ("--jit-stress", |builder| builder.jit_stress(true)),
    ("--no-opt-new", |builder| builder.opt_new(false)),
    ("--no-inline-cache", |builder| builder.inline_caches(false)),
    ("--no-shapes", |builder| builder.shapes(false)),
    ("--size-classes 16", |builder| builder.size_classes(&[16])),
    ("--size-classes 40,80,160,320", |builder| builder.size_classes(&[40, 80, 160, 320])),
    ("all three switches", |builder| builder.opt_new(false).inline_caches(false).shapes(false)),
];

fn seeds(default_count: u64) -> Range<u64> {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("DIFFERENTIAL_SEED", 0);
    first..first + setting("DIFFERENTIAL_PROGRAMS", default_count)
}

fn run(builder: Builder, program: &str) -> String {
    run_after(PRELUDE, builder, program)
}

fn run_after(prelude: &str, builder: Builder, program: &str) -> String {
    let mut vm = builder.timeout(Duration::from_secs(60)).memory_limit(256 << 20).build().unwrap();
    vm.eval::<()>(prelude).unwrap();
    vm.eval(program).unwrap_or_else(|error| panic!("{error}\n{program}"))
}

/// The first line that differs.
fn difference(expected: &str, actual: &str) -> Option<String> {
    let lines = |text: &str| text.lines().chain(["(the end)"]).map(String::from).collect::<Vec<_>>();
    let (line, (expected, actual)) =
        lines(expected).into_iter().zip(lines(actual)).enumerate().find(|(_, (left, right))| left != right)?;
    Some(format!("at note {line}\n  expected {expected}\n  but got  {actual}"))
}

#[test]
fn every_switch_gives_the_same_output() {
    let grammar = Grammar::new(RULES);
    for seed in seeds(100) {
        let program = grammar.program(seed);
        let expected = run(Vm::builder(), &program);
        let switched = SWITCHES.iter().map(|&(name, switch)| (name, run(switch(Vm::builder()), &program)));
        let stressed = ("--gc-stress", run(Vm::builder(), &format!("GC.stress = true; {program}")));
        for (name, actual) in switched.chain([stressed]) {
            if let Some(difference) = difference(&expected, &actual) {
                panic!("seed {seed} differs with {name} {difference}\n{program}");
            }
        }
    }
}

fn run_in_ruby(ruby: &str, programs: &[String]) -> Vec<String> {
    let script = env::temp_dir().join(format!("inlay-differential-{}.rb", std::process::id()));
    fs::write(&script, format!("{PRELUDE}{DRIVER}{}", programs.join("\0"))).unwrap();
    let output = Command::new(ruby).arg("-Eutf-8").arg(&script).output().unwrap();
    assert!(output.status.success(), "{}: {}", script.display(), String::from_utf8_lossy(&output.stderr));
    let outputs = fs::read_to_string(&script).unwrap();
    fs::remove_file(script).unwrap();
    outputs.split('\0').map(String::from).collect()
}

#[test]
#[ignore = "needs Ruby 4.0"]
fn ruby_gives_the_same_output() {
    let ruby = env::var("DIFFERENTIAL_RUBY").expect("DIFFERENTIAL_RUBY names the command");
    let (grammar, seeds) = (Grammar::new(RULES), Vec::from_iter(seeds(10_000)));
    let mut different = Vec::new();
    for batch in seeds.chunks(BATCH) {
        let programs: Vec<String> = batch.iter().map(|&seed| grammar.program(seed)).collect();
        let outputs = run_in_ruby(&ruby, &programs);
        assert_eq!(outputs.len(), programs.len());
        for ((seed, program), expected) in batch.iter().zip(&programs).zip(outputs) {
            let actual = run(Vm::builder(), program);
            if expected == "refused" {
                println!("Ruby cannot compile seed {seed}");
            } else if let Some(difference) = difference(&expected, &actual) {
                println!("seed {seed} differs {difference}\n{program}\n");
                different.push(seed);
            }
        }
    }
    println!("{} of {} programs differ", different.len(), seeds.len());
    different.retain(|seed| !KNOWN_TO_DIFFER.contains(seed));
    assert!(different.is_empty(), "new differences: {different:?}");
}
