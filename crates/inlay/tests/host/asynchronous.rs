//! Async functions and calls.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{self, Poll, Waker};
use std::thread;
use std::time::Duration;

use inlay::{Args, Block, ErrorKind, HostType, Limits, Script, Vm};
use tokio::task::yield_now;

use crate::failure;

/// Ruby that waits for `call` in each kind of place, and gives its value.
const PLACES: [&str; 7] = [
    "%s",
    "Enumerator.new { it << %s }.next",
    "Fiber.new { Fiber.new { %s }.resume }.resume",
    "Thread.new { %s }.value",
    "Thread.new { [1].each.with_index.map { %s }.each.next }.value",
    "require 'timeout'; Timeout.timeout(600) { %s }",
    "[2, 1].sort_by { %s; it } && eval('%s')",
];

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}

fn poll_once<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    future.poll(&mut task::Context::from_waker(Waker::noop()))
}

/// The output of `future`, and how often it was polled.
fn counting_polls<T>(future: impl Future<Output = T>) -> (T, usize) {
    let (mut future, mut polls) = (pin!(future), 0);
    let output = block_on(poll_fn(|task| {
        polls += 1;
        future.as_mut().poll(task)
    }));
    (output, polls)
}

/// A VM whose `never` holds a clone of the token while it waits.
fn vm() -> (Vm, Arc<()>) {
    let (mut vm, token) = (crate::vm(), Arc::new(()));
    let weak = Arc::downgrade(&token);
    let never = move || {
        let held = weak.upgrade();
        async move { (pending::<()>().await, drop(held)).0 }
    };
    vm.define_async_function("never", never).unwrap();
    let double = |number: i64| async move {
        yield_now().await;
        number * 2
    };
    vm.define_async_function("double", double).unwrap();
    (vm, token)
}

#[test]
fn an_async_function_can_be_called_wherever_ruby_runs() {
    let (mut vm, _) = vm();
    for place in PLACES {
        assert_eq!(block_on(vm.eval_async::<i64>(&place.replace("%s", "double(21)"))).expect(place), 42);
    }
    assert_eq!(block_on(vm.eval_async::<i64>("(1..5000).sum { double(it) }")).unwrap(), 5000 * 5001);
}

#[test]
fn every_kind_of_call_has_an_async_form() {
    struct Store(i64);
    impl HostType for Store {}

    let (mut vm, _) = vm();
    let get = |store: &Store, key: &str| std::future::ready(key.parse::<i64>().map(|number| number + store.0));
    vm.define_class::<Store>("Store").async_method("get", get).finish().unwrap();
    block_on(async {
        let script = Script::compile("a.rb", "A = double(1); def go(a, b:) = yield(double(a) + b)").unwrap();
        vm.run_async(&script).await.unwrap();
        let block: Block = vm.eval_async("proc { double(it) + A }").await.unwrap();
        assert_eq!(vm.call_block_async::<i64>(&block, (3,)).await.unwrap(), 8);
        assert_eq!(vm.call_async::<i64>("go", Args::new().arg(1).keyword("b", 1).block(&block)).await.unwrap(), 8);
        assert_eq!(vm.call_method_async::<i64>(Store(1), "get", ("2",)).await.unwrap(), 3);
        assert_eq!(vm.call_method_async::<i64>(Store(1), "get", ("x",)).await.unwrap_err().kind(), ErrorKind::Host);
        assert_eq!(vm.eval_async::<()>("1 + )").await.unwrap_err().kind(), ErrorKind::Syntax);
        assert_eq!(vm.eval_async::<i64>("double(1).to_s").await.unwrap_err().class_name(), "TypeError");
    });
}

#[test]
fn other_threads_run_while_one_waits() {
    let ((mut vm, _), arrived) = (vm(), Arc::new(AtomicUsize::new(0)));
    let meet = move || {
        let arrived = Arc::clone(&arrived);
        async move {
            arrived.fetch_add(1, Ordering::Relaxed);
            while arrived.load(Ordering::Relaxed) < 20 {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        }
    };
    vm.define_async_function("meet", meet).unwrap();
    vm.set_limits(Limits::new().timeout(Duration::from_secs(60)));
    let source = "spinner = Thread.new { loop {} }
        Array.new(20) { |n| Thread.new { meet; n } }.sum(&:value).tap { spinner.kill.join }";
    assert_eq!(block_on(vm.eval_async::<i64>(source)).unwrap(), 190);
}

#[test]
fn sleeps_io_and_long_work_give_the_thread_back() {
    let mut vm = Vm::builder().allow_processes().build().unwrap();
    let waits = [
        "sleep 0.05",
        "Thread.new { sleep 0.05 }.join",
        "r, _w = IO.pipe; IO.select([r], nil, nil, 0.05)",
        "r, w = IO.pipe; Thread.new { sleep 0.05; w.puts }; r.gets",
        "`sleep 0.1`",
        "i = 0; i += 1 while i < 200_000",
        "Fiber.new { 200_000.times {} }.resume",
        "(1..200_000).map(&:to_s).sort",
    ];
    for source in waits {
        let (outcome, polls) = counting_polls(vm.eval_async::<()>(source));
        assert!(outcome.is_ok() && (2..5000).contains(&polls), "{source}: {outcome:?} after {polls} polls");
    }
    assert_eq!(counting_polls(vm.eval_async::<()>("1 + 1")).1, 1);
}

#[test]
fn so_does_slow_work_that_costs_little_fuel() {
    let mut vm = Vm::builder().fuel(10_000_000).build().unwrap();
    vm.define_function("slow", || thread::sleep(Duration::from_millis(11))).unwrap();
    vm.eval::<()>("def work = 10.times { slow }").unwrap();
    vm.call::<()>("work", ()).unwrap();
    let plain = vm.usage().fuel;
    let (outcome, polls) = counting_polls(vm.call_async::<()>("work", ()));
    assert!(outcome.is_ok() && polls >= 10, "{outcome:?} after {polls} polls");
    assert_eq!(vm.usage().fuel, plain);
}

#[test]
fn a_call_costs_the_same_fuel_either_way() {
    let mut vm = Vm::builder().fuel(10_000_000).build().unwrap();
    vm.eval::<()>("def work = (1..100_000).sum { it % 3 }").unwrap();
    vm.call::<()>("work", ()).unwrap();
    let plain = vm.usage().fuel;
    block_on(vm.call_async::<()>("work", ())).unwrap();
    assert_eq!(vm.usage().fuel, plain);
}

#[test]
fn a_parked_call_goes_on_on_other_threads() {
    let (mut vm, _) = vm();
    let deep = "def deep(n) = n == 0 ? double(1) : [n].sum { deep(n - 1) }; def endless = [1].each { endless }";
    vm.eval::<()>(deep).unwrap();
    for place in PLACES {
        let source =
            place.replace("%s", "(300.times { deep(it % 2 * 9) if it < 9; [it.to_s] * 50 }; GC.start; deep(30))");
        let source = format!("found = ({source}); begin; endless; rescue SystemStackError; found; end");
        let mut future = Box::pin(vm.eval_async::<i64>(&source));
        let result = loop {
            let poll = thread::scope(|scope| scope.spawn(|| poll_once(future.as_mut())).join().unwrap());
            if let Poll::Ready(result) = poll {
                break result;
            }
        };
        assert_eq!(result.expect(place), 2);
    }
}

#[test]
fn limits_and_interrupts_end_a_wait_and_drop_its_future() {
    let (mut vm, token) = vm();
    vm.eval::<()>("require 'timeout'").unwrap();
    for place in PLACES {
        for wait in ["never", "sleep", "loop {}"] {
            vm.set_limits(Limits::new().timeout(Duration::from_millis(10)));
            let error = block_on(vm.eval_async::<()>(&place.replace("%s", wait))).unwrap_err();
            assert_eq!((error.kind(), Arc::strong_count(&token)), (ErrorKind::Timeout, 1), "{place}: {error}");
        }
    }
    vm.set_limits(Limits::new());
    let handle = vm.interrupt_handle();
    let interrupter = thread::spawn(move || (thread::sleep(Duration::from_millis(20)), handle.interrupt()));
    assert_eq!(block_on(vm.eval_async::<()>("never")).unwrap_err().kind(), ErrorKind::Interrupted);
    interrupter.join().unwrap();
    let source = "Timeout.timeout(0.01) { never } rescue $!.class.name";
    assert_eq!(block_on(vm.eval_async::<String>(source)).unwrap(), "Timeout::Error");
    block_on(vm.eval_async::<()>("waiter = Thread.new { never }; Thread.pass; waiter.kill.join")).unwrap();
    assert_eq!(Arc::strong_count(&token), 1);

    vm.set_memory_limit(Some(8 << 20));
    let growing = block_on(vm.eval_async::<()>("all = []; loop { all << 'x' * 999 * double(9) }"));
    assert_eq!(growing.unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn dropping_or_forgetting_the_future_stops_the_script() {
    for (place, wait) in PLACES.into_iter().flat_map(|place| [(place, "never"), (place, "loop {}"), (place, "sleep")]) {
        let (mut vm, token) = vm();
        vm.eval::<()>("require 'timeout'").unwrap();
        let source = format!("begin; {}; ensure; $ran = true; end", place.replace("%s", wait));
        for is_forgotten in [false, true, true] {
            let mut future = Box::pin(vm.eval_async::<()>(&source));
            (0..3).for_each(|_| assert!(poll_once(future.as_mut()).is_pending(), "{source}"));
            if is_forgotten {
                std::mem::forget(future)
            } else {
                drop(future)
            }
            assert_eq!(vm.eval::<(bool, i64)>("[$ran, Thread.list.size]").expect(&source), (false, 1));
            assert_eq!(Arc::strong_count(&token), 1);
        }
        let mut future = Box::pin(vm.eval_async::<()>(&source));
        assert!(poll_once(future.as_mut()).is_pending());
        std::mem::forget(future);
        drop(vm);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_future_that_panics_stops_the_script_and_reaches_the_poller() {
    let (mut vm, _) = vm();
    vm.define_async_function("fail_hard", || async {
        yield_now().await;
        assert_eq!(1.to_string(), "2")
    })
    .unwrap();
    for place in PLACES {
        let source = format!("begin; {}; ensure; $ran = true; end", place.replace("%s", "fail_hard"));
        assert!(catch_unwind(AssertUnwindSafe(|| block_on(vm.eval_async::<()>(&source)))).is_err());
        assert_eq!(block_on(vm.eval_async::<(bool, i64)>("[$ran, double(2)]")).unwrap(), (false, 4));
    }
}

#[test]
fn nothing_is_parked_in_a_plain_call_or_under_a_host_function() {
    let (mut vm, _) = vm();
    assert_eq!(failure(&mut vm, "double(1)"), "RuntimeError");
    let error = block_on(vm.eval_async::<()>("run { double(1) }")).unwrap_err();
    assert_eq!(error.message(), "can't call an async function from inside a host function");
    // Its turn may be over once the function has returned.
    assert!(counting_polls(vm.eval_async::<()>("run { sleep 0.001; 100_000.times {} }")).1 <= 2);
}

#[test]
fn a_thread_can_wait_from_one_call_to_the_next() {
    let (mut vm, _) = vm();
    block_on(vm.eval_async::<()>("$waiter = Thread.new { double(4) }; Thread.pass")).unwrap();
    assert_eq!(block_on(vm.eval_async::<i64>("$waiter.value")).unwrap(), 8);
}
