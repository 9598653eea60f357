//! Values, conversions, and classes that behave as Ruby's.

use std::panic::{AssertUnwindSafe, catch_unwind};

use inlay::{Args, Block, Bytes, Context, Error, ErrorKind, FromRuby, HostType, Symbol, Value, ValueKind, Vm};

use crate::{failure, vm};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Bag(Vec<i64>);

impl HostType for Bag {}

fn with_bags() -> Vm {
    let mut vm = Vm::builder().memory_limit(8 << 20).build().unwrap();
    vm.define_class::<Bag>("Shop::Bag")
        .constructor(|inlay::Rest(items): inlay::Rest<i64>| Bag(items))
        .method("resize", |bag: &mut Bag, len: usize| bag.0 = vec![0; len])
        .method("<=>", |left: &Bag, right: &Bag| left.0.cmp(&right.0) as i8)
        .iterator("each", |bag: &Bag| bag.0.clone())
        .iterator("each_above", |bag: &Bag, least: i64| {
            bag.0.iter().copied().filter(|&item| item > least).collect::<Vec<_>>()
        })
        .include("Comparable")
        .cloneable()
        .hashable()
        .size(|bag| size_of_val(&bag.0[..]))
        .finish()
        .unwrap();
    vm.eval::<()>("include Shop").unwrap();
    vm
}

#[test]
fn a_host_class_behaves_as_rubys_own() {
    let mut vm = with_bags();
    let truths = [
        "a = Bag.new(1); b = a.dup; b.resize(2); a.to_a == [1] && b.to_a == [0, 0] && a.freeze.clone.frozen?",
        "Bag.new(1) == Bag.new(1) && Bag.new(1) != 1 && !Bag.new.eql?(nil) && [1, Bag.new].include?(Bag.new)",
        "Bag.new(1) < Bag.new(2) && (Bag.new <=> 'a').nil? && [Bag.new(2), Bag.new(1)].min == Bag.new(1)",
        "{ Bag.new(1) => 1 }[Bag.new(1)] == 1 && [Bag.new, Bag.new].uniq.size == 1",
        "items = Bag.new(1, 2).each; items.next == 1 && items.next == 2 && Bag.new(1, 5).each_above(2).to_a == [5]",
        "bag = Bag.new(1, 2); bag.each { bag.resize(0) }.equal?(bag) && Bag.new(3, 4).each { break it } == 3",
        "Bag.name == 'Shop::Bag' && Class.new(Bag) { def initialize = super(7) }.new.dup.first == 7",
    ];
    truths.into_iter().for_each(|source| assert!(vm.eval::<bool>(source).expect(source), "{source}"));

    struct Socket;
    impl HostType for Socket {}
    vm.define_class::<Socket>("Line").constructor(|| Socket).finish().unwrap();
    assert_eq!(vm.eval::<()>("Line.new.dup").unwrap_err().message(), "can't copy Line");
}

#[test]
fn what_a_host_object_points_to_can_count() {
    let mut vm = with_bags();
    vm.eval::<()>("bag = Bag.new; 99.times { bag.resize(100_000); bag.resize(0); Bag.new.resize(100_000) }").unwrap();
    let error = vm.eval::<()>("Array.new(99) { Bag.new.tap { it.resize(100_000) } }").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory);
}

#[test]
fn lent_data_cannot_be_used_once_its_scope_has_ended() {
    let (mut vm, mut bag) = (with_bags(), Bag(vec![1]));
    vm.eval::<()>("def keep(bag) = ($bag = bag; $copy = bag.dup; $items = bag.each.tap(&:peek); bag.resize(2))")
        .unwrap();
    let ended = catch_unwind(AssertUnwindSafe(|| {
        vm.scope(|scope| {
            let lent = scope.lend(&mut bag).unwrap();
            scope.call::<()>("keep", (lent,)).unwrap();
            panic!("in a scope");
        })
    }));
    assert!(ended.is_err() && bag == Bag(vec![0, 0]));
    for source in ["$bag.resize(1)", "$bag.to_a", "$bag.dup", "Bag.new == $bag"] {
        let message = vm.eval::<()>(source).unwrap_err().message().to_owned();
        assert_eq!(message, "this Shop::Bag was lent by the host, and its scope has ended");
    }
    assert_eq!(vm.eval::<(Bag, i64)>("[$copy, $items.next]").unwrap(), (Bag(vec![1]), 1));

    let (kept, other): (Value, Value) = vm.eval("[$bag.freeze, 'text']").unwrap();
    let mut spare = Bag(vec![]);
    vm.scope(|scope| {
        scope.lend_again(&kept, &mut bag).unwrap();
        assert_eq!(scope.eval::<i64>("$bag.count").unwrap(), 2);
        assert_eq!(scope.lend_again(&other, &mut spare).unwrap_err().class_name(), "TypeError");
    });
}

#[test]
fn parameters_can_be_borrowed_and_closures_can_change() {
    let (mut vm, mut calls) = (with_bags(), 0);
    let all = move |text: &str, bytes: &[u8], number: f32, bag: Option<&Bag>, more: Option<&str>| {
        calls += 1;
        format!("{calls} {text} {bytes:?} {number} {bag:?} {more:?}")
    };
    vm.define_function("all", all).unwrap();
    assert_eq!(vm.eval::<String>("all('é'.encode('UTF-16LE'), \"\\xFF\", 1)").unwrap(), "1 é [255] 1 None None");
    assert_eq!(
        vm.eval::<String>("all('', '', 0.5, Bag.new(1), 'a')").unwrap(),
        r#"2  [] 0.5 Some(Bag([1])) Some("a")"#
    );
    let failures = ["all(\"\\xFF\", '', 1)", "all(1, '', 1)", "all('', '', 1e99)", "all('', '', 1, 2)"];
    assert_eq!(
        failures.map(|source| failure(&mut vm, source)),
        ["ArgumentError", "TypeError", "RangeError", "TypeError"]
    );

    let held =
        |context: &mut Context, text: &str, block: Block| context.call_block(&block, ()).map(|()| text.to_owned());
    vm.define_function("held", held).unwrap();
    assert!(vm.eval::<bool>("text = 'a' * 999; held(text) { text.clear; GC.compact } == 'a' * 999").unwrap());
    assert_eq!(vm.call_method::<Bytes>(Bytes(vec![255]), "*", (2,)).unwrap(), Bytes(vec![255, 255]));
}

#[test]
fn ruby_is_called_with_a_list_keywords_and_a_block() {
    let mut vm = vm();
    let block: Block =
        vm.eval("def show(*all, **options) = [all, options, (yield if block_given?)].inspect; -> { 1 }").unwrap();
    let arguments = (1..=8).collect::<Args>().keyword("by", "me").block(&block);
    assert_eq!(vm.call::<String>("show", arguments).unwrap(), r#"[[1, 2, 3, 4, 5, 6, 7, 8], {by: "me"}, 1]"#);
    assert_eq!(vm.call::<String>("show", Args::new()).unwrap(), "[[], {}, nil]");
    assert_eq!(crate::vm().call::<()>("p", Args::new().block(&block)).unwrap_err().class_name(), "ArgumentError");
}

#[test]
fn a_host_tests_reads_and_builds_values() {
    let mut vm = vm();
    let (hash, list) = (Value::hash(&mut vm).unwrap(), Value::array(&mut vm).unwrap());
    list.set(&mut vm, 1, "é").unwrap();
    hash.set(&mut vm, Symbol::from("z"), &list).unwrap();
    hash.set(&mut vm, Symbol::from("a"), 1.5).unwrap();
    assert_eq!(vm.call_method::<String>(&hash, "inspect", ()).unwrap(), r#"{z: [nil, "é"], a: 1.5}"#);
    let pairs: Vec<(Symbol, Value)> = hash.pairs(&mut vm).unwrap();
    let kinds: Vec<_> = pairs.iter().map(|(key, value)| (&*key.0, value.kind())).collect();
    assert_eq!(kinds, [("z", ValueKind::Array), ("a", ValueKind::Float)]);
    assert_eq!(list.get::<Option<i64>>(&mut vm, 9).unwrap(), None);
    assert_eq!((list.len(&mut vm).unwrap(), hash.class_name(&mut vm).unwrap()), (2, "Hash".into()));

    assert!(list.set(&mut vm, usize::MAX, 1).is_err() && list.set(&mut vm, -1, 1).is_err());
    vm.call_method::<()>(&list, "freeze", ()).unwrap();
    let errors = [list.push(&mut vm, 1), hash.push(&mut vm, 1), list.push(&mut crate::vm(), 1)];
    assert_eq!(
        errors.map(|outcome| outcome.unwrap_err().class_name().to_owned()),
        ["FrozenError", "TypeError", "ArgumentError"]
    );
}

#[test]
fn a_hosts_own_conversion_is_bounded_too() {
    struct Tree(usize);

    impl FromRuby for Tree {
        fn from_ruby(value: &Value, context: &mut Context<'_>) -> Result<Self, Error> {
            Ok(Tree(match value.kind() {
                ValueKind::Array => value.to::<Vec<Tree>>(context)?.iter().map(|branch| branch.0).sum(),
                _ => value.to::<String>(context)?.len(),
            }))
        }
    }

    let mut vm = Vm::builder().memory_limit(8 << 20).build().unwrap();
    vm.define_function("weigh", |tree: Tree| tree.0).unwrap();
    assert_eq!(vm.eval::<i64>("weigh(['ab', ['c', []]])").unwrap(), 3);
    assert_eq!(failure(&mut vm, "weigh([[1]])"), "TypeError");
    assert_eq!(failure(&mut vm, "cycle = []; weigh(cycle << cycle)"), "SystemStackError");
    assert_eq!(vm.eval::<()>("weigh(['x' * 999_999] * 99)").unwrap_err().kind(), ErrorKind::Memory);
}

#[cfg(feature = "serde")]
#[test]
fn serde_reads_structs_data_and_sets() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Item {
        tags: Vec<String>,
    }

    for class in ["Struct.new(:tags)", "Data.define(:tags)"] {
        let inlay::Serde::<Item>(item) = vm().eval(&format!("{class}.new(Set['a', 'b'])")).unwrap();
        assert_eq!(item.tags, ["a", "b"]);
    }
}
