//! VMs that share a process: what one does leaves the others, and the host, as they were.

use std::thread;

use inlay::Vm;

fn vm() -> Vm {
    Vm::builder().build().unwrap()
}

#[test]
fn many_suspended_fibers_leave_the_process_its_mappings() {
    let mut holders: Vec<Vm> = (0..110).map(|_| vm()).collect();
    for holder in &mut holders {
        holder.eval::<()>("$open = Array.new(300) { |first| (first..).each.tap(&:next) }").unwrap();
    }
    assert_eq!(vm().eval::<i64>("1 + 1").unwrap(), 2);
    assert_eq!(thread::spawn(|| vm().eval::<i64>("[1, 2].each.next").unwrap()).join().unwrap(), 1);
    for holder in &mut holders {
        assert_eq!(holder.eval::<i64>("$open.sum(&:next)").unwrap(), (1..=300).sum());
    }
}

#[test]
fn a_vm_that_has_run_out_of_fibers_takes_none_from_another() {
    let mut greedy = vm();
    let error = greedy.eval::<()>("$kept = []; loop { $kept << Fiber.new { Fiber.yield }.tap(&:resume) }").unwrap_err();
    assert_eq!(error.class_name(), "FiberError");
    assert_eq!(greedy.eval::<i64>("eval('1 + 1')").unwrap(), 2);
    assert_eq!(vm().eval::<i64>("Array.new(300) { [1].each }.sum(&:next) + Thread.new { 1 }.value").unwrap(), 301);
}

/// A VM whose `inner(source)` runs that in a second one.
fn with_inner_vm() -> Vm {
    let mut outer = vm();
    let inner = |source: String| vm().eval::<String>(&source).unwrap_or_else(|error| error.class_name().to_owned());
    outer.define_function("inner", inner).unwrap();
    outer
}

#[test]
fn a_host_function_can_use_another_vm_from_a_fiber_or_a_thread() {
    let mut outer = with_inner_vm();
    for work in ["[1, 2].sum", "Fiber.new { [1, 2].sum }.resume", "eval('[' * 200 + '3' + ']' * 200).flatten.sum"] {
        for place in ["Fiber.new { %s }.resume", "Thread.new { %s }.value", "Enumerator.new { it << %s }.next"] {
            let source = place.replace("%s", &format!("inner(\"({work}).to_s\")"));
            assert_eq!(outer.eval::<String>(&source).expect(&source), "3", "{source}");
        }
    }
}

#[test]
fn a_vm_inside_a_fiber_still_notices_the_end_of_the_stack() {
    let source = "Fiber.new { inner('a = []; 1_000_000.times { a = [a] }; a.inspect') }.resume";
    assert_eq!(with_inner_vm().eval::<String>(source).unwrap(), "SystemStackError");
}
