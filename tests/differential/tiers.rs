//! Compares compiled code with the interpreter, on programs that run hot and then meet something new.

use inlay::{Builder, Vm};

use crate::grammar::Grammar;
use crate::{Switch, difference, run_after, seeds};

const PRELUDE: &str = include_str!("hot_prelude.rb");

const WAYS: &[(&str, Switch)] =
    &[("the compiler", Builder::into), ("--jit-stress", |builder| builder.jit_stress(true))];

#[test]
fn compiled_code_gives_what_the_interpreter_does() {
    compare(include_str!("hot.txt"), 300);
}

#[test]
fn compiled_operations_give_the_same_for_any_value() {
    compare(include_str!("operations.txt"), 300);
}

fn compare(rules: &'static str, count: u64) {
    let grammar = Grammar::new(rules);
    let mut failures = Vec::new();
    for seed in seeds(count) {
        let program = grammar.program(seed);
        let expected = run_after(PRELUDE, Vm::builder().jit(false), &program);
        for (name, way) in WAYS {
            if let Some(difference) = difference(&expected, &run_after(PRELUDE, way(Vm::builder()), &program)) {
                println!("seed {seed} differs with {name} {difference}\n{program}\n");
                failures.push(seed);
            }
        }
    }
    assert!(failures.is_empty(), "these seeds differ: {failures:?}");
}
