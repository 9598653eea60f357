//! Deep and cyclic data, long chains and absurd sizes: each ends in a result or an exception, whatever the stack.

use std::{io, thread};

use inlay::Vm;

const SHAPES: &str = include_str!("shapes.rb");
const HOST_STACK: usize = 2 << 20;
/// A NameError is not among them: it would mean that the fixture is broken.
const OUTCOMES: &[&str] = &[
    "a result",
    "ArgumentError",
    "JSON::NestingError",
    "Psych::SyntaxError",
    "RegexpError",
    "SystemStackError",
    "TypeError",
];

/// Runs `test` on a small stack, and drops its VM there too.
fn on_small_stack(test: fn(&mut Vm)) {
    let run = move || {
        let mut vm = Vm::builder().stdout(io::sink()).stderr(io::sink()).build().unwrap();
        vm.eval::<()>(SHAPES).unwrap();
        test(&mut vm);
    };
    thread::Builder::new().stack_size(HOST_STACK).spawn(run).unwrap().join().unwrap();
}

fn names(vm: &mut Vm, table: &str) -> Vec<String> {
    vm.eval(&format!("{table}.keys.map(&:name)")).unwrap()
}

#[test]
fn deep_and_cyclic_data_can_be_used() {
    on_small_stack(|vm| {
        for shape in names(vm, "SHAPES") {
            let outcomes: Vec<String> = vm.call("use_everywhere", (shape.as_str(),)).expect(&shape);
            assert!(outcomes.iter().all(|outcome| OUTCOMES.contains(&outcome.as_str())), "{shape}: {outcomes:?}");
        }
    });
}

#[test]
fn long_chains_can_be_followed_and_collected() {
    on_small_stack(|vm| {
        for chain in names(vm, "CHAINS") {
            for place in names(vm, "PLACES") {
                let outcome: String = vm.call("follow", (chain.as_str(), place.as_str())).expect(&chain);
                assert!(OUTCOMES.contains(&outcome.as_str()), "{chain} on {place}: {outcome}");
            }
            vm.eval::<()>("GC.compact").unwrap();
        }
    });
}

#[test]
fn work_that_cannot_check_the_stack_is_safe_at_its_very_end() {
    on_small_stack(|vm| {
        for work in [
            "Regexp.new('(' * 120 + 'a' + ')' * 120)",
            "Regexp.new('[' * 120 + 'a' + ']' * 120)",
            "Regexp.new('a?' * 500).match?('a'.b)",
            "Regexp.new('(?i:' * 120 + 'a' + ')' * 120).to_s",
            "eval('[' * 900 + ']' * 900)",
            "(7**20_000).to_s.to_i",
        ] {
            // Each level on the way back tries the work, until one has the room to start it.
            let source = format!(
                "def down = begin; [2, 1].sort {{ down }}; 0; rescue SystemStackError; $done = {work}; 0; end
                 $done = nil; Fiber.new {{ down }}.resume; !$done.nil?"
            );
            assert!(vm.eval::<bool>(&source).expect(work), "{work}");
        }
    });
}

#[test]
fn a_vm_can_be_dropped_with_deep_data() {
    on_small_stack(|vm| assert_eq!(vm.eval::<usize>("($kept = SHAPES.values.map(&:call)).size").unwrap(), 14));
}

#[test]
fn absurd_sizes_are_exceptions_even_with_no_limit() {
    let mut vm = Vm::builder().build().unwrap();
    vm.eval::<()>("require 'stringio'").unwrap();
    let requests = [
        "'x' * N",
        "'x'.center(N)",
        "[1] * N",
        "Array.new(N)",
        "[][N] = 1",
        "[].insert(N, 1)",
        "[].fill(1, N, 1)",
        "[1].values_at(0..N)",
        "[1].pack(\"x#{N}\")",
        "([1] * 9999).then { it.product(it, it, it, it) }",
        "1 << N",
        "3**N",
        "Random.bytes(N)",
        "format('%*d', N, 1)",
        "StringIO.new.truncate(N)",
        "StringIO.new.tap { it.pos = N }.write('a')",
    ];
    for (request, size) in
        requests.iter().flat_map(|request| ["2**42", "2**62", "2**63 - 1"].map(|size| (request, size)))
    {
        let source = request.replace("N", &format!("({size})"));
        let error = vm.eval::<()>(&source).expect_err(&source);
        let expected = ["ArgumentError", "IndexError", "NoMemoryError", "RangeError"];
        assert!(expected.contains(&error.class_name()), "{source}: {error}");
    }
}
