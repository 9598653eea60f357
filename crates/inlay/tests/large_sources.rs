//! The compiler's limits lie above real programs, and a source beyond them gets a clear error.

use std::io;

use inlay::{ErrorKind, Vm};

fn vm() -> Vm {
    let mut vm = Vm::builder().stderr(io::sink()).build().unwrap();
    vm.eval::<()>("def count(*all, **keywords) = all.size + keywords.size").unwrap();
    vm
}

/// `item` for each number from 1 to `count`, which stands in it as `#`.
fn list(count: usize, item: &str, separator: &str) -> String {
    Vec::from_iter((1..=count).map(|number| item.replace('#', &number.to_string()))).join(separator)
}

fn nest(depth: usize, open: &str, middle: &str, close: &str) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

const NESTS: [(&str, &str); 6] = [
    ("(", ")"),
    ("[", "][0]"),
    ("0.then { ", " }"),
    ("if count\n", "\nend"),
    ("a = ", ""),
    ("begin; ", "; ensure; end"),
];

#[test]
fn large_programs_work() {
    let programs = [
        (format!("[{}].size", list(100_000, "'#'", ", ")), 100_000),
        (format!("{{{}}}.size", list(100_000, "k#: count", ", ")), 100_000),
        (format!("case 10000\n{}\nend", list(10_000, "when # then #", "\n")), 10_000),
        (format!("case [10000]\n{}\nend", list(10_000, "in [#] then #", "\n")), 10_000),
        (format!("x = 10000\nif false\n{}\nend", list(10_000, "elsif x == # then #", "\n")), 10_000),
        (format!("0{}", ".succ".repeat(100_000)), 100_000),
        (format!("x = 1; 0{}", " + x".repeat(100_000)), 100_000),
        (format!("x = 1; {}", list(20_000, "x", " && ")), 1),
        (format!("1{}", " if count".repeat(100_000)), 1),
        (format!("x = 1; \"{}\".size", "#{x}".repeat(100_000)), 100_000),
        (format!("count({})", list(100_000, "#", ", ")), 100_000),
        (format!("count({})", list(100_000, "k#: 1", ", ")), 100_000),
        (list(60_000, "v# = #", "\n"), 60_000),
        (format!("def last({}) = a10000; last(*1..10000)", list(10_000, "a#", ", ")), 10_000),
        ("count(*Array.new(100_000))".to_owned(), 100_000),
        ("[].push(*Array.new(100_000)).size".to_owned(), 100_000),
        ("def pass(...) = count(...); pass(*Array.new(100_000))".to_owned(), 100_000),
        ("Thread.new { count(*Array.new(100_000)) }.value".to_owned(), 100_000),
        ("Fiber.new { count(*Array.new(10_000)) }.resume".to_owned(), 10_000),
    ];
    let nests = NESTS.map(|(open, close)| (nest(1000, open, "7", close), 7));
    for (source, expected) in programs.into_iter().chain(nests) {
        let start = &source[..source.len().min(40)];
        assert_eq!(vm().eval::<i64>(&source).expect(start), expected, "{start}");
    }
}

#[test]
fn sources_beyond_the_limits_are_syntax_errors() {
    let programs = [
        (list(70_000, "v# = #", "\n"), "too many local variables"),
        (format!("def last({}) = 1", list(70_000, "a#", ", ")), "too many local variables"),
        (format!("x = 1; {}", list(30_000, "x", " && ")), "too many terms in one condition"),
        (format!("defined?(count{})", ".a".repeat(100_000)), "expression needs too many registers"),
        (format!("proc {{ |{}| }}", nest(200_000, "(", "a", ")")), "nesting too deep"),
    ];
    let nests = NESTS.map(|(open, close)| (nest(20_000, open, "7", close), "nesting too deep"));
    for (source, expected) in programs.into_iter().chain(nests) {
        let error = vm().eval::<()>(&source).expect_err(&source[..40]);
        assert_eq!(error.kind(), ErrorKind::Syntax, "{error}");
        assert!(error.message().contains(expected) && error.message().len() < 10_000, "{error}");
    }
}

#[test]
fn names_in_backtraces_are_bounded() {
    assert_eq!(vm().eval::<usize>("eval('__FILE__.size', nil, 'a' * 5000)").unwrap(), 4096);
    let source = "name = 'a' * 99_999; eval(\"def #{name} = caller_locations(0)[0].label.size; #{name}\")";
    assert_eq!(vm().eval::<usize>(source).unwrap(), 4096);
}

#[test]
fn a_splat_beyond_the_stack_is_an_exception() {
    assert_eq!(vm().eval::<()>("count(*Array.new(10_000_000))").unwrap_err().kind(), ErrorKind::StackOverflow);
}
