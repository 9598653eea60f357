//! The embedding API. Here are host functions and classes, handles, and grants.

mod asynchronous;
mod control;
mod coroutines;
mod errors;
mod images;
mod isolation;
mod profiling;
mod values;

use std::collections::BTreeMap;
use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fs, io, thread};

use inlay::{Block, Context, Error, ErrorKind, HostType, Keywords, Rest, Script, Symbol, Value, Vm};

fn vm() -> Vm {
    let mut vm = Vm::builder().build().unwrap();
    vm.define_function("run", |context: &mut Context, block: Block| context.call_block::<Value>(&block, ())).unwrap();
    vm
}

fn failure(vm: &mut Vm, source: &str) -> String {
    vm.eval::<()>(source).expect_err(source).class_name().to_owned()
}

#[test]
fn functions_take_every_kind_of_parameter() {
    type Options = Keywords<BTreeMap<Symbol, i64>>;
    let mut vm = vm();
    let all = |a: u8, b: Option<String>, rest: Rest<f64>, options: Options, block: Option<Block>| {
        format!("{a} {b:?} {:?} {:?} {}", rest.0, options.0.values(), block.is_some())
    };
    vm.define_function("all", all).unwrap();
    assert_eq!(vm.eval::<String>("all(1)").unwrap(), "1 None [] [] false");
    assert_eq!(vm.eval::<String>("all(1, 'b', 2, k: 3) {}").unwrap(), r#"1 Some("b") [2.0] [3] true"#);
    let failures = ["all", "all(256)", "all(1, 2)", "run"].map(|source| failure(&mut vm, source));
    assert_eq!(failures, ["ArgumentError", "RangeError", "TypeError", "LocalJumpError"]);
}

#[test]
fn errors_and_jumps_cross_host_functions() {
    let mut vm = vm();
    vm.define_function("parse", |text: String| text.parse::<i64>()).unwrap();
    vm.define_function("refuse", || Err::<(), _>(Error::new("KeyError", "no"))).unwrap();
    let error = vm.eval::<()>("run { parse('x') }").unwrap_err();
    assert!(error.kind() == ErrorKind::Host && error.downcast_ref::<ParseIntError>().is_some());
    assert_eq!(failure(&mut vm, "run { refuse }"), "KeyError");
    assert_eq!(vm.eval::<(i64, i64)>("[run { break 1 }, catch(:a) { run { throw :a, 2 } }]").unwrap(), (1, 2));
    assert_eq!(vm.eval::<()>("exit 4").unwrap_err().exit_status(), Some(4));
    assert_eq!(vm.eval::<()>("\n1 + )").unwrap_err().line(), Some(2));
    assert_eq!(Script::compile("a.rb", "\n1 + )").unwrap_err().line(), Some(2));
}

#[test]
fn a_panic_reaches_the_outer_call() {
    let mut vm = vm();
    vm.define_function("fail_hard", || -> i64 { panic!("boom") }).unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| vm.eval::<()>("begin; run { fail_hard }; ensure; $ran = 1; end")));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"boom"));
    assert!(!vm.eval::<bool>("$ran").unwrap());
}

struct PanickingWriter;

impl io::Write for PanickingWriter {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        panic!("writer")
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn so_does_a_panic_in_a_writer_or_a_loader() {
    let mut vm = Vm::builder().stderr(PanickingWriter).loader(|_| panic!("loader")).build().unwrap();
    for (source, payload) in [("warn 1 rescue 0", "writer"), ("require 'shop'", "loader")] {
        let panic = catch_unwind(AssertUnwindSafe(|| vm.eval::<()>(source)));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&payload));
        assert_eq!(vm.eval::<i64>("1 + 1").unwrap(), 2);
    }
}

#[test]
fn a_vm_moves_between_threads_but_no_fiber_leaves_a_host_function() {
    let mut vm = vm();
    assert_eq!(failure(&mut vm, "Fiber.new { run { Fiber.yield } }.resume"), "FiberError");
    assert_eq!(failure(&mut vm, "root = Fiber.current; Fiber.new { run { root.transfer } }.transfer"), "FiberError");
    let waits = "Thread.report_on_exception = false; Thread.new { run { sleep 0.001; Queue.new.pop } }.join";
    assert_eq!(failure(&mut vm, waits), "ThreadError");
    vm.eval::<()>("$jobs = Queue.new; $worker = Thread.new { $jobs.pop }; run { Thread.pass }").unwrap();
    vm.eval::<()>("$numbers = [1, 2].each; run { $numbers.next }").unwrap();
    assert_eq!(
        thread::spawn(move || vm.eval::<i64>("$jobs << $numbers.next; $worker.value")).join().unwrap().unwrap(),
        2
    );
}

#[test]
fn handles_survive_compaction_in_their_own_vm_only() {
    let (mut first, mut second) = (vm(), vm());
    let text: Value = first.eval("Array.new(9999) { it.to_s }.last").unwrap();
    first.eval::<()>("GC.compact; 9999.times { it.to_s }").unwrap();
    assert_eq!(first.call_method::<String>(&text, "+", ("!",)).unwrap(), "9998!");
    drop(first);
    assert_eq!(second.convert::<String>(&text).unwrap_err().class_name(), "ArgumentError");
}

struct Counter {
    count: i64,
    _alive: Arc<()>,
}

impl HostType for Counter {}

#[test]
fn host_objects_are_borrowed_safely_and_dropped_once() {
    let (mut vm, alive) = (vm(), Arc::new(()));
    let token = Arc::downgrade(&alive);
    vm.define_class::<Counter>("Counter")
        .constructor(move |count: i64| Counter { count, _alive: token.upgrade().unwrap() })
        .method("count", |this: &Counter| this.count)
        .method("keep", |context: &mut Context, _: &Counter, value: Value| context.set_field("kept", value))
        .method("kept", |context: &mut Context, _: &Counter| context.field::<Value>("kept"))
        .method("add", |context: &mut Context, this: &mut Counter, block: Block| {
            context.call_block(&block, ()).map(|more: i64| this.count += more)
        })
        .finish()
        .unwrap();
    assert_eq!(vm.eval::<i64>("$c = Counter.new(1); $c.add { 2 }; $c.keep($c); $c.kept.count").unwrap(), 3);
    let failures = ["$c.add { $c.count }", "Counter.allocate.count", "$c.freeze.add { 1 }"];
    assert_eq!(failures.map(|source| failure(&mut vm, source)), ["RuntimeError", "TypeError", "FrozenError"]);
    vm.eval::<()>("99.times { c = Counter.new(0); c.keep([c]) }").unwrap();
    drop(vm.eval::<Value>("Counter.new(0)").unwrap());
    vm.eval::<()>("GC.start").unwrap();
    assert_eq!(Arc::strong_count(&alive), 2);
    drop(vm);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn a_loader_supplies_features() {
    let files = BTreeMap::from([("shop/main", "require_relative 'tax'"), ("shop/tax", "TAX = 7")]);
    let mut vm = Vm::builder().loader(move |name| Ok(files.get(name).map(|&text| text.to_owned()))).build().unwrap();
    let loaded: (bool, bool, i64) = vm.eval("[require('shop/main'), require('shop/tax'), TAX]").unwrap();
    assert_eq!(loaded, (true, false, 7));
    assert_eq!(failure(&mut vm, "require 'other'"), "LoadError");
}

#[test]
fn a_granted_folder_gives_one_right_and_cannot_be_left() {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    ["in", "out", "lib"].into_iter().for_each(|name| fs::create_dir(at(name)).unwrap());
    ["in/a", "lib/b.rb", "private"].into_iter().for_each(|name| fs::write(at(name), "B = 1").unwrap());
    std::os::unix::fs::symlink("../private", at("in/link")).unwrap();
    let mut vm = Vm::builder().allow_read(at("in")).allow_write(at("out")).allow_require(at("lib")).build().unwrap();
    vm.eval::<()>("def at(name) = $root + '/' + name; def start(root) = $root = root").unwrap();
    vm.call::<()>("start", (root.path().to_str().unwrap(),)).unwrap();
    assert_eq!(vm.eval::<i64>("File.write(at('out/c'), File.read(at('in/a'))); require 'b'; B").unwrap(), 1);
    assert_eq!(fs::read_to_string(at("out/c")).unwrap(), "B = 1");
    for name in ["private", "in/../private", "in/link", "out/c", "lib/b.rb"] {
        assert_eq!(failure(&mut vm, &format!("File.read(at('{name}'))")), "Errno::EACCES", "{name}");
    }
    assert_eq!(failure(&mut vm, "File.write(at('in/a'), '')"), "Errno::EACCES");
    assert_eq!(failure(&mut vm, "load at('in/a')"), "LoadError");
    assert!(Vm::builder().allow_env().build().unwrap().eval::<bool>("ENV.key?('CARGO')").unwrap());
}

#[cfg(feature = "serde")]
#[test]
fn serde_converts_both_ways_and_names_the_field() {
    use inlay::Serde;

    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    enum Price {
        Free,
        Cents(u32),
    }
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Item {
        price: Option<Price>,
        parts: Vec<Item>,
    }

    let mut vm = vm();
    let item = || Item { price: Some(Price::Cents(2)), parts: vec![Item { price: Some(Price::Free), parts: vec![] }] };
    let text: String = vm.call_method(Serde(item()), "inspect", ()).unwrap();
    assert_eq!(text, "{price: {Cents: 2}, parts: [{price: :Free, parts: []}]}");
    assert_eq!(vm.eval::<Serde<Item>>(&text).unwrap().0, item());
    let mut problem = |source| vm.eval::<Serde<Item>>(source).unwrap_err().message().to_owned();
    assert_eq!(problem("{'parts' => [{price: {Cents: 1.5}}]}"), "parts[0].price.Cents: expected Integer, found Float");
    assert!(problem("h = {}; h[:parts] = [h]; h").ends_with("or a cycle"));
}
