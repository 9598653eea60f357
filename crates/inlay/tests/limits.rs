//! Runaway scripts: each is stopped, and its VM then goes on working.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use inlay::{Builder, Context, ErrorKind, Vm};

const ENDLESS: &str = include_str!("runaways/endless.txt");
const GROWING: &str = include_str!("runaways/growing.txt");

fn scripts(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn assert_stops(settings: impl Fn() -> Builder, source: &str, kind: ErrorKind) {
    for is_stressed in [false, true] {
        let mut vm = settings().jit_stress(is_stressed).build().unwrap();
        let error = vm.eval::<()>(source).expect_err(source);
        assert_eq!(error.kind(), kind, "{source}: {error}");
        assert_eq!(vm.eval::<(i64, bool)>("[1 + 1, $ran]").expect(source), (2, false), "{source}");
    }
}

#[test]
fn time_stops_endless_scripts() {
    for source in scripts(ENDLESS).chain(["sleep"]) {
        assert_stops(|| Vm::builder().timeout(Duration::from_millis(150)), source, ErrorKind::Timeout);
    }
}

#[test]
fn fuel_stops_endless_scripts() {
    scripts(ENDLESS).for_each(|source| assert_stops(|| Vm::builder().fuel(50_000), source, ErrorKind::Fuel));
}

#[test]
fn memory_stops_growing_scripts() {
    scripts(GROWING).for_each(|source| assert_stops(|| Vm::builder().memory_limit(4 << 20), source, ErrorKind::Memory));
}

#[test]
fn memory_stops_the_naming_of_nested_modules() {
    let mut vm = Vm::builder().memory_limit(100 << 20).build().unwrap();
    let source = "A = (1..60_000).inject(Module.new) { |inner, _| Module.new.tap { it.const_set(:Inner, inner) } }";
    assert_eq!(vm.eval::<()>(source).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
#[cfg(feature = "zlib")]
fn a_gzip_bomb_meets_the_limits() {
    let fill = "require 'zlib'; z = Zlib::Deflate.new(1, 31); zeros = \"\\0\" * 1_000_000
        (Array.new(200) { z.deflate(zeros) }.join + z.finish).bytes";
    let bomb: Vec<u8> = Vm::builder().build().unwrap().eval(fill).unwrap();
    let uses = ["Zlib.gunzip(it)", "Zlib::Inflate.new(31).inflate(it)", "Zlib::GzipReader.new(StringIO.new(it)).gets"];
    for (source, kind) in uses.into_iter().flat_map(|source| [(source, ErrorKind::Memory), (source, ErrorKind::Fuel)]) {
        let builder = if kind == ErrorKind::Memory {
            Vm::builder().memory_limit(32 << 20)
        } else {
            Vm::builder().fuel(5_000_000)
        };
        let mut vm = builder.build().unwrap();
        vm.eval::<()>(&format!(
            "require 'zlib'; require 'stringio'; def open_it(bytes) = bytes.pack('C*').then {{ {source} }}"
        ))
        .unwrap();
        assert_eq!(vm.call::<()>("open_it", (bomb.clone(),)).unwrap_err().kind(), kind, "{source}");
    }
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
fn a_timeout_is_noticed_when_a_host_function_returns() {
    let sources =
        ["(1..100).map { slow(it) }", "(1..100).map(&method(:slow))", "[*1..100].sort_by(&method(:slow))", "slow(1)"];
    for source in sources {
        let mut vm = Vm::builder().timeout(Duration::from_millis(100)).build().unwrap();
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&calls);
        let slow = move |number: i64| {
            counter.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(150));
            number
        };
        vm.define_function("slow", slow).unwrap();
        assert_eq!(vm.eval::<()>(source).expect_err(source).kind(), ErrorKind::Timeout);
        assert!(calls.load(Ordering::Relaxed) <= 1, "{source}");
    }
}

#[test]
fn an_interrupt_is_noticed_when_a_host_function_returns() {
    let mut vm = Vm::builder().build().unwrap();
    let handle = vm.interrupt_handle();
    vm.define_function("ask", move || handle.interrupt()).unwrap();
    assert_eq!(vm.eval::<()>("ask; $ran = true").unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(!vm.eval::<bool>("$ran").unwrap());
}

#[test]
fn a_timeout_is_noticed_when_a_loader_returns() {
    let slow = |_: &str| {
        thread::sleep(Duration::from_millis(150));
        Ok(Some("$ran = true".to_owned()))
    };
    assert_stops(|| Vm::builder().timeout(Duration::from_millis(100)).loader(slow), "require 'a'", ErrorKind::Timeout);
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
fn arithmetic_on_huge_integers_notices_an_interrupt() {
    let operations = [
        "x * x",
        "x / y",
        "3**100_000_000",
        "y.pow(x, y + 2)",
        "x.gcd(y)",
        "Integer.sqrt(x)",
        "x.to_s",
        "x.digits",
        "text.to_i",
        "format('%d', x)",
        "x.round(-9_000_000)",
    ];
    let mut vm = Vm::builder().build().unwrap();
    let handle = vm.interrupt_handle();
    let soon = move || {
        let handle = handle.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            handle.interrupt();
        });
    };
    vm.define_function("interrupt_soon", soon).unwrap();
    vm.eval::<()>("X, Y = [30_000_000, 15_000_000].map { Random.new(1).bytes(it).unpack1('H*').hex }").unwrap();
    for operation in operations {
        // Each would take minutes or more.
        let source = format!("x, y, text = X, Y, '9' * 50_000_000; interrupt_soon; {operation}");
        assert_eq!(vm.eval::<()>(&source).expect_err(operation).kind(), ErrorKind::Interrupted, "{operation}");
    }
}

#[test]
fn a_long_literal_or_comment_is_not_charged_as_code() {
    let mut vm = Vm::builder().memory_limit(16 << 20).build().unwrap();
    assert_eq!(vm.eval::<usize>(&format!("'{}'.size", "a-b.".repeat(100_000))).unwrap(), 400_000);
    assert_eq!(vm.eval::<usize>(&format!("#{}\n1", "-".repeat(300_000))).unwrap(), 1);
}

#[test]
fn the_variables_of_an_array_count_toward_the_memory_limit() {
    let source = "names = Array.new(1000) { :\"@a#{it}\" }
                  Array.new(1000) { [].tap { |list| names.each { list.instance_variable_set(it, 1) } } }";
    assert_stops(|| Vm::builder().memory_limit(4 << 20), source, ErrorKind::Memory);
}

#[test]
fn the_stack_counts_toward_the_memory_limit() {
    let source = "def down(n) = n == 0 ? 0 : down(n - 1) + 1; down(500_000)";
    assert_stops(|| Vm::builder().max_depth(1_000_000).memory_limit(4 << 20), source, ErrorKind::Memory);
}

#[test]
fn searches_that_end_still_spend_fuel() {
    let source = "text = 'a' * 22 + '!'; 100.times { text.match?(/^(a|aa)+\\1$/) }";
    assert_stops(|| Vm::builder().fuel(500_000), source, ErrorKind::Fuel);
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
fn a_limit_ends_the_threads_and_frees_their_locks() {
    let mut vm = Vm::builder().fuel(90_000).build().unwrap();
    vm.eval::<()>("$locks = [Mutex.new, Monitor.new]; $jobs = Queue.new").unwrap();
    let source = "$threads = [Thread.new { $jobs.pop }, Thread.new { $locks[0].synchronize { loop {} } }]
                  $locks[1].synchronize { $threads.each(&:join) }";
    assert_eq!(vm.eval::<()>(source).unwrap_err().kind(), ErrorKind::Fuel);
    let source = "[$threads.count(&:alive?), Thread.list.size, $jobs.num_waiting,
                   Thread.new { $locks.sum { it.synchronize { 1 } } }.value]";
    assert_eq!(vm.eval::<Vec<i64>>(source).unwrap(), [0, 1, 0, 2]);
}

#[test]
fn a_slow_leak_over_many_short_calls_reaches_the_memory_limit() {
    let mut vm = Vm::builder().memory_limit(2 << 20).build().unwrap();
    vm.eval::<()>("$kept = []; def keep = $kept << 'x' * 500").unwrap();
    let error = (0..9_000).find_map(|_| vm.call::<()>("keep", ()).err()).unwrap();
    assert_eq!(error.kind(), ErrorKind::Memory);
    vm.eval::<()>("$kept.clear; 999.times { keep }").unwrap();
}

#[test]
fn depth_is_limited() {
    let source = "def down(n) = n == 0 ? 0 : down(n - 1) + 1; down(200)";
    assert_stops(|| Vm::builder().max_depth(100), source, ErrorKind::StackOverflow);
    assert_eq!(Vm::builder().max_depth(usize::MAX).build().unwrap_err().kind(), ErrorKind::Setting);
}

#[test]
fn a_conversion_copies_no_more_than_the_memory_limit() {
    let mut vm = Vm::builder().memory_limit(4 << 20).build().unwrap();
    assert_eq!(vm.eval::<Vec<String>>("['x' * 100_000] * 999").unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn a_loop_of_long_calls_is_stopped_after_few_of_them() {
    for call in ["text.hash", "text.count('b')", "GC.start"] {
        let mut vm = Vm::builder().timeout(Duration::from_secs(600)).build().unwrap();
        let handle = vm.interrupt_handle();
        vm.define_function("ask", move || handle.interrupt()).unwrap();
        let source = format!("text = 'a' * 20_000_000; $n = 0; loop {{ {call}; ask if ($n += 1) == 2 }}");
        assert_eq!(vm.eval::<()>(&source).unwrap_err().kind(), ErrorKind::Interrupted);
        assert!(vm.eval::<i64>("$n").unwrap() < 20, "{call}");
    }
}

#[test]
fn the_names_of_dead_code_are_collected() {
    let mut vm = Vm::builder().build().unwrap();
    let source = r#"
        def keys(**all) = all.keys.join
        def pass(...) = (GC.start; keys(...))
        kept = eval("$assigned = 1; alias $other $unassigned; ->(wanted: 1) { [pass(given: 1), $read_later.to_s] }")
        kept.call
        GC.start
        before = Symbol.all_symbols.size
        2000.times { eval("keys(k#{it}: $g#{it}); ->(p#{it}: 1) {}.call") }
        GC.start
        raise "names were kept" if Symbol.all_symbols.size > before + 20
        100.times { eval("$h#{it} = keys(j#{it}: 1)") }
        eval("$read_later = 2; $unassigned = 3")
        [*kept.call(wanted: 2), eval("[$assigned, $other].join")]"#;
    assert_eq!(vm.eval::<Vec<String>>(source).unwrap(), ["given", "2", "13"]);
}
