//! Runaway scripts: each is stopped, and its VM then goes on working.

use std::thread;
use std::time::Duration;

use inlay::{Builder, Context, ErrorKind, Vm};

const ENDLESS: &[&str] = &[
    "loop {}",
    "while true do end",
    "(1..).each(&:itself)",
    "begin; loop {}; rescue Exception; $ran = true; end",
    "begin; loop {}; ensure; $ran = true; end",
    "begin; raise; rescue; loop {}; end",
    "begin; 1; ensure; loop {}; end",
    "begin; raise; rescue; retry; end",
    "[2, 1].sort { loop {} }",
    "Fiber.new { begin; loop {}; ensure; $ran = true; end }.resume",
    "99.times { ObjectSpace.define_finalizer(Object.new, proc { loop {} }) }; GC.start",
    "class Slow < StandardError; def message = loop {}; end; raise Slow",
    "10**10**7",
    "n = 3; loop { n *= n }",
    "(1 << 50_000_000).to_s",
    "('a' * 60 + '!') =~ /^(a|aa)+\\1$/",
    "('a' * 300_000 + '!b') =~ /a*[b-c]{2}/",
    "('a' * 300_000).rindex(/a*[bc]/)",
    "('9' * 5_000_000).to_i",
    "Integer('9' * 5_000_000)",
    "format('%d', 1 << 50_000_000)",
];

const GROWING: &[&str] = &[
    "s = +''; loop { s << 'x' * 999 }",
    "s = 'x'; loop { s += s }",
    "a = []; loop { a << [a.size] }",
    "h = {}; loop { h[h.size] = 1 }",
    "a = []; loop { a << :\"symbol_#{a.size}\" }",
    "a = []; loop { a << Class.new }",
    "a = []; loop { a << eval('proc { 1 + 1 }') }",
    "a = []; loop { a << Fiber.new { Fiber.yield }.tap(&:resume) }",
    "'x' * 10**10",
    "Array.new(10**9)",
    "10**10**7",
    "eval('1;' * 500_000)",
];

fn assert_stops(settings: Builder, source: &str, kind: ErrorKind) {
    let mut vm = settings.build().unwrap();
    let error = vm.eval::<()>(source).expect_err(source);
    assert_eq!(error.kind(), kind, "{source}: {error}");
    assert_eq!(vm.eval::<(i64, bool)>("[1 + 1, $ran]").expect(source), (2, false), "{source}");
}

#[test]
fn time_stops_endless_scripts() {
    for source in ENDLESS.iter().chain(&["sleep"]) {
        assert_stops(Vm::builder().timeout(Duration::from_millis(250)), source, ErrorKind::Timeout);
    }
}

#[test]
fn fuel_stops_endless_scripts() {
    ENDLESS.iter().for_each(|source| assert_stops(Vm::builder().fuel(50_000), source, ErrorKind::Fuel));
}

#[test]
fn memory_stops_growing_scripts() {
    GROWING.iter().for_each(|source| assert_stops(Vm::builder().memory_limit(4 << 20), source, ErrorKind::Memory));
}

#[test]
fn garbage_alone_does_not_reach_the_memory_limit() {
    let mut vm = Vm::builder().memory_limit(2 << 20).build().unwrap();
    vm.eval::<()>("200_000.times { ['x' * 1100] }").unwrap();
}

#[test]
fn fuel_runs_out_at_the_same_place() {
    let rounds = || {
        let mut vm = Vm::builder().fuel(30_000).build().unwrap();
        let error = vm.eval::<()>("$n = 0\nloop { $n += [$n.to_s].size }").unwrap_err();
        assert_eq!((error.file(), error.line()), (Some("(eval)"), Some(2)));
        vm.eval::<i64>("$n").unwrap()
    };
    assert_eq!(rounds(), rounds());
}

#[test]
fn another_thread_can_interrupt() {
    let mut vm = Vm::builder().build().unwrap();
    let handle = vm.interrupt_handle();
    vm.define_function("ask", move || thread::scope(|threads| drop(threads.spawn(|| handle.interrupt())))).unwrap();
    assert_eq!(vm.eval::<()>("ask; loop {}").unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!(vm.eval::<i64>("1 + 1").unwrap(), 2);
}

#[test]
fn a_search_notices_an_interrupt() {
    let mut vm = Vm::builder().build().unwrap();
    let handle = vm.interrupt_handle();
    vm.define_function("ask", move || handle.interrupt()).unwrap();
    let source = "text = 'a' * 60 + '!'; pattern = /^(a|aa)+\\1$/; ask; pattern.match?(text)";
    assert_eq!(vm.eval::<()>(source).unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn searches_that_end_still_spend_fuel() {
    let source = "text = 'a' * 22 + '!'; 100.times { text.match?(/^(a|aa)+\\1$/) }";
    assert_stops(Vm::builder().fuel(500_000), source, ErrorKind::Fuel);
}

#[test]
fn a_host_function_cannot_swallow_a_limit() {
    let mut vm = Vm::builder().fuel(9_000).build().unwrap();
    vm.define_function("try", |context: &mut Context| context.eval::<()>("loop {}").is_ok()).unwrap();
    assert_eq!(vm.eval::<()>("try; $ran = true").unwrap_err().kind(), ErrorKind::Fuel);
    assert!(!vm.eval::<bool>("$ran").unwrap());
}

#[test]
fn a_limit_ends_an_iteration() {
    let mut vm = Vm::builder().fuel(9_000).build().unwrap();
    vm.eval::<()>("$h = {a: 1}; $h.each { loop {} }").unwrap_err();
    assert_eq!(vm.eval::<i64>("$h[:b] = 2").unwrap(), 2);
}

#[test]
fn depth_is_limited() {
    let source = "def down(n) = n == 0 ? 0 : down(n - 1) + 1; down(200)";
    assert_stops(Vm::builder().max_depth(100), source, ErrorKind::StackOverflow);
    assert_eq!(Vm::builder().max_depth(usize::MAX).build().unwrap_err().kind(), ErrorKind::Setting);
}

#[test]
fn a_conversion_copies_no_more_than_the_memory_limit() {
    let mut vm = Vm::builder().memory_limit(4 << 20).build().unwrap();
    assert_eq!(vm.eval::<Vec<String>>("['x' * 100_000] * 999").unwrap_err().kind(), ErrorKind::Memory);
}
