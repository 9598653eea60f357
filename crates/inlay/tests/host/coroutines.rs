//! Coroutines, which pause at a budget.

use inlay::{Block, Coroutine, Error, ErrorKind, Limits, Step, Vm};

use crate::{failure, vm};

fn start(vm: &mut Vm, body: &str) -> Coroutine {
    let block: Block = vm.eval(&format!("proc {{ |*given| {body} }}")).unwrap();
    vm.coroutine(&block).unwrap()
}

/// Its last value, and how often it was paused.
fn finish(vm: &mut Vm, coroutine: &mut Coroutine, fuel: u64) -> Result<(i64, usize), Error> {
    for pauses in 0.. {
        if let Step::Done(value) = coroutine.resume(vm, (), fuel)? {
            return Ok((value, pauses));
        }
    }
    unreachable!()
}

#[test]
fn values_pass_as_they_do_with_a_fiber() {
    let mut vm = vm();
    let mut adder = start(&mut vm, "Fiber.yield(given.sum) * 2");
    assert_eq!(adder.resume(&mut vm, (1, 2), 1000).unwrap(), Step::Yielded(3));
    assert_eq!(adder.resume(&mut vm, (5,), 1000).unwrap(), Step::Done(10));
    assert_eq!(adder.resume::<()>(&mut vm, (), 1000).unwrap_err().class_name(), "FiberError");
    assert_eq!(adder.resume::<()>(&mut crate::vm(), (), 1000).unwrap_err().class_name(), "ArgumentError");
}

#[test]
fn a_pause_changes_no_result_wherever_it_comes() {
    let bodies = [
        "i = 0; i += 1 while i < 60_000; i",
        "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); fib(21)",
        "numbers = Enumerator.new { |out| 9000.times { out << it } }; Array.new(9000) { numbers.next }.sum",
        "(1..200_000).inject(:+)",
        "(1..9000).sort_by { -it }.each_slice(7).to_h { [it[0].to_s, it] }.sum { |key, list| key.size + list.sum }",
        "('ab' * 9000).gsub(/a/) { $&.upcase * 2 }.size",
        "lock = Mutex.new; (1..9000).sum { |n| lock.synchronize { catch(:a) { begin; throw :a, n; ensure; n; end } } }",
    ];
    for (body, fuel) in bodies.into_iter().flat_map(|body| [(body, 97), (body, 5000)]) {
        let (mut vm, mut pauses) = (vm(), 0);
        let expected: i64 = vm.eval(body).unwrap();
        let mut both = [start(&mut vm, body), start(&mut vm, body)];
        let [first, second] = &mut both;
        assert_eq!(second.resume::<i64>(&mut vm, (), fuel).expect(body), Step::Paused);
        while first.resume::<i64>(&mut vm, (), fuel).expect(body) != Step::Done(expected) {
            pauses += 1;
            vm.eval::<()>(if pauses % 50 == 1 { "GC.compact" } else { "['x'] * 9" }).unwrap();
        }
        assert!(pauses > 0, "{body}");
        assert_eq!(finish(&mut vm, second, 30_000).expect(body).0, expected);
    }
}

#[test]
fn each_turn_keeps_to_its_fuel_with_or_without_the_compiler() {
    let pauses = [false, true].map(|jit| {
        let mut vm = Vm::builder().jit(jit).build().unwrap();
        let mut counter = start(&mut vm, "i = 0; i += 1 while i < 1_000_000; i");
        [0, 1, 50, 40_000].into_iter().for_each(|fuel| {
            assert_eq!(counter.resume::<()>(&mut vm, (), fuel).unwrap(), Step::Paused);
            assert_eq!(vm.usage().fuel, fuel + 1);
        });
        finish(&mut vm, &mut counter, 50_000).unwrap()
    });
    assert_eq!(pauses, [(1_000_000, 19); 2]);
}

#[test]
fn a_failure_ends_one_coroutine_and_no_other() {
    let mut vm = Vm::builder().memory_limit(8 << 20).build().unwrap();
    vm.define_function("run", |context: &mut inlay::Context, block: Block| context.call_block::<()>(&block, ()))
        .unwrap();
    let mut neighbour = start(&mut vm, "(1..5000).sum { it }");
    let failures = [
        ("raise 'no'", ErrorKind::Exception),
        ("throw :up", ErrorKind::Exception),
        ("def down = down; down", ErrorKind::StackOverflow),
        ("all = []; loop { all << 'x' * 9999 }", ErrorKind::Memory),
        ("run { loop {} }", ErrorKind::Fuel),
        ("Thread.new { loop {} }.join", ErrorKind::Fuel),
    ];
    for (body, kind) in failures {
        assert_eq!(neighbour.resume::<()>(&mut vm, (), 100).unwrap(), Step::Paused);
        let mut failing = start(&mut vm, body);
        assert_eq!(finish(&mut vm, &mut failing, 1000).expect_err(body).kind(), kind, "{body}");
        assert_eq!(finish(&mut vm, &mut failing, 1000).expect_err(body).class_name(), "FiberError");
    }
    vm.set_limits(Limits::new().fuel(500));
    let mut greedy = start(&mut vm, "loop {}");
    assert_eq!(finish(&mut vm, &mut greedy, 1000).unwrap_err().kind(), ErrorKind::Fuel);
    assert_eq!(finish(&mut vm, &mut neighbour, 100).unwrap().0, 12_502_500);
}

#[test]
fn scripts_cannot_switch_to_a_paused_fiber() {
    let mut vm = vm();
    let mut nested =
        start(&mut vm, "$outer = Fiber.current; Fiber.new { $inner = Fiber.current; 999.times {} }.resume");
    assert_eq!(nested.resume::<()>(&mut vm, (), 200).unwrap(), Step::Paused);
    for fiber in ["$outer", "$inner"] {
        for action in ["resume", "transfer", "raise", "kill"] {
            assert_eq!(failure(&mut vm, &format!("{fiber}.{action}")), "FiberError");
        }
    }
    assert_eq!(finish(&mut vm, &mut nested, 200).unwrap().0, 999);
}

#[test]
fn two_thousand_fit_in_a_small_limit_and_are_freed_when_dropped() {
    let mut vm = Vm::builder().memory_limit(16 << 20).build().unwrap();
    let block: Block = vm
        .eval("proc { |n| begin; [n].each.next if n < 9; loop { Fiber.yield if n.odd? }; ensure; $ran = 1; end }")
        .unwrap();
    let mut all: Vec<Coroutine> = (0..2000).map(|_| vm.coroutine(&block).unwrap()).collect();
    for _ in 0..3 {
        all.iter_mut()
            .zip(0..)
            .for_each(|(coroutine, number)| _ = coroutine.resume::<()>(&mut vm, (number,), 50).unwrap());
    }
    drop(all);
    assert!(!vm.eval::<bool>("GC.start; GC.start; $ran").unwrap());
    assert!(vm.usage().memory < 2 << 20, "{:?}", vm.usage());
}
