//! What must be the same with the compiler and without: fuel, the depth of the stack, and the hold of the limits.

use std::time::Duration;

use inlay::{Builder, ErrorKind, Vm};

/// The interpreter first.
const TIERS: [fn() -> Builder; 3] = [|| Vm::builder().jit(false), Vm::builder, || Vm::builder().jit_stress(true)];

/// Each counts in `$n`, and never ends.
const COUNTERS: &[&str] = &[
    "$n += 1 while true",
    "def fib(n) = n < 2 ? $n += 1 : fib(n - 1) + fib(n - 2); fib(100)",
    "loop { [1, 2, 3].each { |a| 4.times { |b| next if a == b; $n += 1 } } }",
    "class A; attr_reader :a; def initialize(a) = @a = a; def b = @a; end; loop { $n += A.new(1).a + A.new(1).b }",
    "def find = [1, 2, 3].each { |a| begin; return a if a > 1; ensure; $n += 1; end }; loop { find }",
    "loop { begin; raise 'x' if ($n += 1) % 3 == 0; rescue; retry; end }",
    "def f(*a, k: 1) = a.size + k; loop { $n += f(*[1] * ($n % 3), k: 2) + ($n < 9000 ? 1 : 1.0).to_i }",
    "f = Fiber.new { loop { 5.times { Fiber.yield $n += 1 } } }; loop { f.resume }",
    "loop { { a: 1, b: 2 }.each { |key, value| $n += value }; (1..4).map { it * 2 }.sum }",
];

#[test]
fn fuel_runs_out_at_the_same_place_in_both_tiers() {
    for source in COUNTERS {
        for fuel in [40_000, 123_457, 1_500_001] {
            let reached = TIERS.map(|tier| {
                let mut vm = tier().fuel(fuel).build().unwrap();
                let error = vm.eval::<()>(&format!("$n = 0\n{source}")).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Fuel, "{source}: {error}");
                vm.eval::<i64>("$n").unwrap()
            });
            assert_eq!(reached, [reached[0]; 3], "{source} with {fuel}");
        }
    }
}

#[test]
fn the_stack_overflows_at_the_same_depth() {
    let program = "
        def plain(n) = ($depth = n; plain(n + 1) + 1)
        def through_block(n) = ($depth = n; [n].each { |m| through_block(m + 1) })
        def leaf(n) = n + 1
        def with_leaf(n) = ($depth = n; with_leaf(leaf(leaf(n)) - 1))
        def depths = %i[plain through_block with_leaf].map { begin; send(it, 0); rescue SystemStackError; $depth; end }
        depths + depths + Fiber.new { depths }.resume + Thread.new { depths }.value";
    let depths = TIERS.map(|tier| tier().build().unwrap().eval::<Vec<i64>>(program).unwrap());
    assert!(depths[0].iter().all(|&depth| depth > 500), "{depths:?}");
    assert_eq!(depths, [0; 3].map(|_| depths[0].clone()));
}

#[test]
fn code_is_freed_with_the_classes_that_it_was_for() {
    let mut vm = Vm::builder().memory_limit(3 << 20).build().unwrap();
    let program = "1500.times.sum do |round|
        counter = Class.new { class_eval(\"def count(n) = n + #{round} + #{(['n.abs'] * 20).join('+')}\") }.new
        300.times.sum { counter.count(1) }
    end";
    assert_eq!(vm.eval::<i64>(program).unwrap(), 300 * (1500 * 21 + 1499 * 1500 / 2));
}

#[test]
fn no_function_takes_long_to_compile() {
    let nested_loops = format!("{} s += 1.5 {}", "j = 0; while (j += 1) < 2 do ".repeat(60), "end; ".repeat(60));
    let nested_blocks = format!("{} s += 1 {}", "1.times { ".repeat(40), "}".repeat(40));
    let nested_clauses = format!("{} s += 1 {}", "begin; return s if s < 0; ensure; ".repeat(14), "; end".repeat(14));
    let many_branches = "s += s.odd? ? 1 : 2.5.to_i; ".repeat(900);
    let many_objects = format!("a = [s]; {} s = a.size", "a = s < 0 ? [a] : [a, a]; ".repeat(600));
    for body in [nested_loops, nested_blocks, nested_clauses, many_branches, many_objects] {
        let program = format!("def f(s) = ({body}; s); (1..400).sum {{ f(it) }}.to_i");
        let run = |tier: fn() -> Builder| {
            let mut vm = tier().timeout(Duration::from_secs(120)).memory_limit(64 << 20).build().unwrap();
            vm.eval::<i64>(&program).unwrap_or_else(|error| panic!("{error} in {}", &body[..60]))
        };
        let sums = TIERS.map(run);
        assert_eq!(sums, [sums[0]; 3]);
    }
}
