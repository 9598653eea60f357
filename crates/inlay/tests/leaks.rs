//! A dropped VM gives everything back. This is a program of its own, so that no other test moves its memory.

use inlay::{Script, Value, Vm};

const SOURCE: &str = "
    class Point; def initialize(x:) = @x = x; end
    $kept = [Point.new(x: 2**99), 'x' * 999, { 1 => :\"made_#{1}\" }, /a+/.match('aa'), proc {}, eval('binding')]
    $kept << Fiber.new { Fiber.yield }.tap(&:resume) << Thread.new { sleep }
    Thread.pass
";

/// The process's address space and its resident part, in pages.
fn pages() -> Vec<i64> {
    let figures = std::fs::read_to_string("/proc/self/statm").unwrap();
    figures.split(' ').take(2).map(|figure| figure.parse().unwrap()).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn ten_thousand_vms_leave_nothing_behind() {
    let script = Script::compile("leaks.rb", SOURCE).unwrap();
    let cycle = |_| {
        let mut vm = Vm::builder().stdout(Vec::new()).build().unwrap();
        vm.define_function("same", |value: Value| value).unwrap();
        vm.run(&script).unwrap();
        let _outlives_its_vm: Value = vm.call("same", ("text",)).inspect(|_| drop(vm)).unwrap();
    };
    (0..100).for_each(cycle);
    let before = pages();
    (0..10_000).for_each(cycle);
    // A leak of 32 bytes in each VM would be 78 pages.
    assert!(pages().iter().zip(&before).all(|(after, before)| after - before < 64), "{before:?} to {:?}", pages());
}
