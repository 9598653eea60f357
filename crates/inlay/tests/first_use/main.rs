//! A stop may fall anywhere in the first use of a built-in feature, and the feature must work afterwards.

use std::io;

use inlay::{ErrorKind, Vm};

const USES: &str = include_str!("uses.txt");
/// Enough for any one use.
const FUEL: u64 = 30_000;

/// A VM in which `after(n)` spends `n` of its fuel, and then runs `source`.
fn vm_for(source: &str) -> Vm {
    let mut vm = Vm::builder().fuel(FUEL).stdout(io::sink()).build().unwrap();
    let method = format!("def after(fuel)\n fuel -= 1 while fuel > 0\n ({source}).inspect\n end");
    vm.eval::<()>(&method).unwrap();
    vm
}

/// Leaves `source` no fuel, then one more each time, until it has enough.
fn stop_at_every_count(source: &str, expected: &str) {
    for left in 0..FUEL {
        let mut vm = vm_for(source);
        match vm.call::<String>("after", (FUEL - left,)) {
            Ok(result) => return assert_eq!(result, expected, "{source}"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Fuel, "{source}, with {left} fuel: {error}"),
        }
        let again = vm.call::<String>("after", (0,)).unwrap_or_else(|error| error.to_string());
        assert_eq!(again, expected, "{source}, after a stop with {left} fuel");
    }
    panic!("{source} never had enough fuel");
}

fn check(group: &str) {
    let lines = USES.lines().skip_while(|line| *line != group).skip(1).take_while(|line| !line.is_empty());
    let uses: Vec<_> = lines.map(|line| line.split_once(" # => ").expect(line)).collect();
    assert!(!uses.is_empty(), "{group}");
    for (source, expected) in uses {
        stop_at_every_count(source, expected);
    }
}

#[test]
fn core_features() {
    check("# Core");
}

#[test]
fn threads() {
    check("# Threads");
}

#[test]
fn small_libraries() {
    check("# Small libraries");
}

#[test]
fn numbers_and_dates() {
    check("# Numbers and dates");
}

#[test]
#[cfg(all(feature = "digest", feature = "yaml", feature = "zlib"))]
fn optional_libraries() {
    check("# Optional libraries");
}
