//! Images: what they hold, what they refuse, and what is each copy's own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fs, thread};

use inlay::{Block, Context, ErrorKind, HostType, Image, Shared, Value, Vm};

use crate::asynchronous::block_on;
use crate::failure;

fn loaded(source: &str) -> Vm {
    let mut vm = Vm::builder().build().unwrap();
    vm.eval::<()>(source).expect(source);
    vm
}

fn image_of(source: &str) -> Image {
    loaded(source).snapshot().expect(source)
}

fn copy(image: &Image) -> Vm {
    image.builder().build().unwrap()
}

#[test]
fn a_copy_has_the_libraries_and_the_settings_of_its_image() {
    let image = image_of(
        "%w[json set date bigdecimal strscan stringio digest timeout].each { require it }
        Regexp.timeout = 5; Warning[:deprecated] = true; $out = $stdout; Thread.current[:a] = 1; Thread.new {}.join
        KEPT = [StringScanner.new('a b').tap { it.scan(/a/) }, StringIO.new('io'), Digest::MD5.new << 'a', Date.new(2020)]
        WEAK = ObjectSpace::WeakMap.new.tap { it[KEPT] = KEPT }; ID = KEPT.object_id",
    );
    let truths = [
        "!require('json') && JSON.parse('[1]') == [1] && BigDecimal('1.5') * 2 == 3 && require('yaml')",
        "KEPT[0].rest == ' b' && KEPT[1].read == 'io' && KEPT[2].hexdigest.start_with?('0cc1') && KEPT[3].year == 2020",
        "Regexp.timeout == 5 && Warning[:deprecated] && $out.equal?(STDOUT) && Thread.current[:a] == 1",
        "GC.compact; WEAK[KEPT].equal?(KEPT) && KEPT.object_id == ID && Object.new.object_id > ID",
        "Timeout.timeout(60) { Thread.new { [1].each.next }.value } == 1",
    ];
    for mut vm in [copy(&image), copy(&copy(&image).snapshot().unwrap())] {
        truths.into_iter().for_each(|source| assert!(vm.eval::<bool>(source).expect(source), "{source}"));
    }
}

#[test]
fn what_cannot_be_copied_is_refused_by_name() {
    struct Line;
    impl HostType for Line {}

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), "").unwrap();
    let mut vm = Vm::builder().allow_read(folder.path()).memory_limit(8 << 20).build().unwrap();
    vm.define_class::<Line>("Line").constructor(|| Line).finish().unwrap();
    vm.define_constant("PATH", folder.path().join("a").to_str()).unwrap();
    let refused = [
        ("File.open(PATH)", "an instance of File", "$kept.close"),
        ("[1, 2].each.tap(&:next)", "a suspended Fiber", "$kept = nil"),
        ("Thread.new { sleep }", "a living Thread", "$kept.kill.join"),
        ("Line.new", "an instance of Line", "$kept = nil"),
        ("text = 'x' * 999_999; Array.new(999) { text.dup }", "memory limit", "$kept = nil"),
    ];
    for (source, name, remedy) in refused {
        vm.eval::<()>(&format!("$kept = ({source})")).unwrap();
        let error = vm.snapshot().expect_err(source);
        assert!(error.kind() == ErrorKind::Image && error.message().contains(name), "{source}: {error}");
        vm.eval::<()>(remedy).unwrap();
        vm.snapshot().expect(remedy);
    }
    vm.define_function("nested", |context: &mut Context| context.eval::<()>("1")).unwrap();
    assert!(vm.snapshot().unwrap_err().message().contains("'nested'"));
    vm.define_function("nested", Shared(|context: &mut Context| context.eval::<i64>("1"))).unwrap();
    assert_eq!(copy(&vm.snapshot().unwrap()).eval::<i64>("nested").unwrap(), 1);
}

#[derive(Clone)]
struct Counter(i64, #[expect(dead_code, reason = "it is counted")] Arc<()>);

impl HostType for Counter {}

#[test]
fn host_objects_are_cloned_and_dropped_and_functions_are_shared() {
    let (mut vm, alive, mut calls) = (loaded(""), Arc::new(()), 0);
    let bump = |counter: &mut Counter| (counter.0 += 1, counter.0).1;
    vm.define_class::<Counter>("Counter").method("bump", bump).cloneable().finish().unwrap();
    vm.define_constant("COUNTER", Counter(0, Arc::clone(&alive))).unwrap();
    vm.define_function("calls", move || (calls += 1, calls).1).unwrap();
    vm.define_async_function("later", || async { 5 }).unwrap();
    let handle: Value = vm.eval("'the original'").unwrap();
    let image = vm.snapshot().unwrap();
    drop(vm);
    for round in 1..=3 {
        let mut vm = copy(&image);
        assert_eq!(block_on(vm.eval_async::<(i64, i64, i64)>("[COUNTER.bump, calls, later]")).unwrap(), (1, round, 5));
        assert_eq!(vm.call_method::<i64>(Counter(7, Arc::clone(&alive)), "bump", ()).unwrap(), 8);
        assert_eq!(vm.convert::<String>(&handle).unwrap_err().class_name(), "ArgumentError");
    }
    drop(image);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn a_panic_in_a_clone_leaves_the_image_whole() {
    struct Fragile(Arc<std::sync::atomic::AtomicBool>);
    impl HostType for Fragile {}
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            assert!(!self.0.swap(false, std::sync::atomic::Ordering::Relaxed));
            Fragile(Arc::clone(&self.0))
        }
    }

    let (mut vm, breaks) = (loaded("A = { 'a' * 999 => [2**99] * 999 }"), Arc::default());
    vm.define_class::<Fragile>("Fragile").cloneable().finish().unwrap();
    vm.define_constant("B", Fragile(Arc::clone(&breaks))).unwrap();
    let image = vm.snapshot().unwrap();
    breaks.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| copy(&image))).is_err());
    assert_eq!(copy(&image).eval::<i64>("A['a' * 999].size").unwrap(), 999);
}

#[test]
fn chance_and_hash_codes_differ_unless_the_host_sets_a_seed() {
    let image = image_of(
        "rand; DICE = Random.new; FIXED = Random.new(7); Key = Struct.new(:a); OBJECT = Object.new
        def keys = [1, 2.5, 1e300, 2**70, 'a', :b, nil, [1, 'c'], { [1] => 2 }, Key.new('d'), OBJECT, String, 1..2, /e/, Set[[3]]]
        TABLE = keys.each_with_index.to_h.freeze; SAME = { OBJECT => 1, 'f' => 2 }.compare_by_identity; SMALL = { [1] => 1 }",
    );
    let draw = |mut vm: Vm| {
        let found = "TABLE.values_at(*keys) == [*0...keys.size] && SAME[OBJECT] && SMALL[[1]] && FIXED.rand(99) == 47";
        assert!(vm.eval::<bool>(found).unwrap());
        vm.eval::<Vec<String>>("[rand, DICE.rand, Random.new.rand, 'a'.hash, 1.hash, OBJECT.hash].map(&:to_s)").unwrap()
    };
    assert!(draw(copy(&image)).iter().zip(draw(copy(&image))).all(|(one, other)| *one != other));
    let [first, second] = [(); 2].map(|()| draw(image.builder().seed(3).build().unwrap()));
    assert_eq!(first, second);
}

#[test]
fn hash_codes_that_a_script_has_stored_stay_true() {
    let cached = "class Key; def hash = @code ||= 'key'.hash; def eql?(_) = true; end; TABLE = { Key.new => 1 }";
    assert_eq!(copy(&image_of(cached)).eval::<i64>("TABLE[Key.new]").unwrap(), 1);
    let weak = "KEY = +'key'; TABLE = ObjectSpace::WeakKeyMap.new; TABLE[KEY] = 1";
    assert_eq!(copy(&image_of(weak)).eval::<i64>("TABLE['key']").unwrap(), 1);
}

#[test]
fn a_key_whose_hash_misbehaves_fails_only_that_copy() {
    for (action, kind) in
        [("loop {}", ErrorKind::Fuel), ("raise", ErrorKind::Exception), ("T.clear", ErrorKind::Exception)]
    {
        let image = image_of(&format!(
            "class Key; def hash = ({action} if $armed; 1); end; T = {{ Key.new => 1 }}; $armed = true"
        ));
        assert_eq!(image.builder().fuel(100).build().unwrap_err().kind(), kind);
    }
}

#[test]
fn limits_grants_and_output_are_the_copys_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rb");
    let builder = Vm::builder().allow_read(folder.path()).allow_env().allow_stdin().fuel(999_999);
    let mut vm = builder.stdout(fs::File::create(&path).unwrap()).loader(|_| Ok(Some("1".into()))).build().unwrap();
    vm.define_constant("PATH", path.to_str()).unwrap();
    vm.eval::<()>("$in = $stdin; $out = $stdout; ENV.size; print 1").unwrap();
    let image = vm.snapshot().unwrap();

    let printed = folder.path().join("printed");
    let mut bare = image.builder().stdout(fs::File::create(&printed).unwrap()).build().unwrap();
    let failures =
        ["File.read(PATH)", "$in.read_nonblock(1)", "require 'other'"].map(|source| failure(&mut bare, source));
    assert_eq!(failures, ["Errno::EACCES", "Errno::EACCES", "LoadError"]);
    assert_eq!(bare.eval::<i64>("$out.print 2; 2_000_000.times {}; ENV.size").unwrap(), 0);
    assert_eq!(fs::read_to_string(printed).unwrap(), "2");
    let mut granted = image.builder().allow_read(folder.path()).build().unwrap();
    assert_eq!(granted.eval::<String>("File.read(PATH)").unwrap(), "1");
    assert_eq!(image.builder().shapes(false).build().unwrap_err().kind(), ErrorKind::Setting);
}

#[test]
fn threads_copy_at_once_and_each_copy_costs_the_same_fuel() {
    let image = image_of("WORD = /\\w+/; $count = 0; STEP = proc { $count += 'é a'.scan(WORD).size }");
    let serve = || {
        let mut vm = copy(&image);
        let step: Block = vm.eval("STEP").unwrap();
        (vm.call_block::<i64>(&step, ()).unwrap(), vm.usage().fuel)
    };
    let first = serve();
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| (0..50).for_each(|_| assert_eq!(serve(), first))))));
}
