//! A process that is running out of memory raises `NoMemoryError`, and does not abort.

#![cfg(target_os = "linux")]

use std::process::{Command, Output};

fn run_in_400_mib(source: &str) -> Output {
    let capped = r#"ulimit -v 409600 && exec "$0" -e "$1""#;
    Command::new("sh").args(["-c", capped, env!("CARGO_BIN_EXE_inlay"), source]).output().unwrap()
}

#[test]
fn growth_of_any_kind_ends_in_an_exception() {
    for growth in [
        "a = []; a << 1 while true",
        "a = [0] * 9000; a.concat(a) while true",
        "a, b = [], [0] * 900; a.unshift(*b) while true",
        "a = {}; a[a.size] = 1 while true",
        "a = +'x'; a << a while true",
        "a, b = +'', 'x' * 900; a << b while true",
        "a = nil; a = [a, a, a, a, a, a, a, a, a, a] while true",
        "a = nil; a = [a, 'x' * 9000] while true",
        "a = nil; a = [a, 'x' * 1_000_000] while true",
    ] {
        let output = run_in_400_mib(&format!("begin; {growth}; rescue NoMemoryError; a = nil; print $!.message; end"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), &*output.stdout),
            (Some(0), &b"failed to allocate memory"[..]),
            "{growth}: {errors}"
        );
    }
}

#[test]
fn a_script_that_ignores_the_exception_is_stopped() {
    let output = run_in_400_mib("a = nil; begin; a = [a, 'x' * 500] while true; rescue NoMemoryError; retry; end");
    assert_eq!(output.status.code(), Some(3), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_large_source_compiles_in_little_address_space() {
    let output = run_in_400_mib(r#"print eval("1\n" * 40_000)"#);
    assert_eq!(output.stdout, b"1", "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_program_that_has_no_room_for_more_fibers_can_still_compile() {
    let source = "kept = []; begin; loop { kept << Fiber.new { Fiber.yield }.tap(&:resume) }; rescue FiberError; end
                  print eval('1 + 1')";
    let output = run_in_400_mib(source);
    assert_eq!(output.stdout, b"2", "{}", String::from_utf8_lossy(&output.stderr));
}
