//! The shape of the generated code, the compiler's limits, and its errors. What the code does is tested by running it.

use inlay_compiler::*;

fn try_compile(text: &str, role: Role<'_>) -> Result<Code, SyntaxError> {
    compile(&Source { text: text.as_bytes(), file: "test.rb", line: 1, encoding: SourceEncoding::Utf8, role })
}

fn program(text: &str) -> Code {
    try_compile(text, Role::Main).unwrap_or_else(|error| panic!("{}", error.message))
}

fn error(text: &str) -> String {
    try_compile(text, Role::Main).map(drop).unwrap_err().message
}

fn names(code: &Code) -> String {
    code.insns.iter().map(Insn::name).collect::<Vec<_>>().join(" ")
}

/// The instructions of the first method in `text`.
fn method(text: &str) -> String {
    names(&program(text).children[0])
}

#[test]
fn locals_are_used_in_place_and_tails_return() {
    assert_eq!(
        method("def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)"),
        "TestLtInt Branch Return SubInt Send SubInt Send Add Return"
    );
    assert_eq!(method("def f(a, b) = Point.new(a, b)"), "GetConst MovePair OptNew Return");
    assert_eq!(
        method("def f = Point.new(1, 2, 3, 4, 5, 6)"),
        "GetConst LoadTwoInts LoadTwoInts LoadTwoInts OptNew Return"
    );
}

#[test]
fn a_loop_tests_at_the_bottom() {
    assert_eq!(method("def f(i) = (i += 1 while i < 9; i)"), "Jump AddInt TestLtInt Branch Return");
}

#[test]
fn a_local_is_copied_when_a_later_operand_may_assign_it() {
    assert_eq!(method("def f(x) = x + g"), "Send Add Return");
    assert_eq!(method("def f(x) = x + g(h)"), "Move Send Send Add Return");
    assert_eq!(method("def f(x) = x + g { }"), "Move MakeBlock SendBlock Add Return");
    assert_eq!(method("def f(x) = x + (x = 1)"), "Move LoadInt Add Return");
}

#[test]
fn a_block_parameter_is_lazy_unless_assigned() {
    assert_eq!(
        method("def f(&block) = (g(&block) if block; 1)"),
        "ClearLocals BranchBlock ForwardBlock SendBlock LoadInt Return"
    );
    assert_eq!(program("def f(&block) = block ||= 1").children[0].params.block, BlockParam::Eager);
}

#[test]
fn a_match_is_kept_only_where_it_can_be_read() {
    let code = program("def a = /x/ =~ s\ndef b = each { $1 }");
    assert_eq!((code.children[0].last_match, code.children[1].last_match), (None, Some(Reg(1))));
}

#[test]
fn eval_sees_the_locals_around_it() {
    let outer = program("a = 1; b = 2");
    let code = try_compile("c = b", Role::Eval(&[&outer])).unwrap();
    assert_eq!(code.insns[1], Insn::GetOuter { dst: Reg(1), depth: 1, local: Reg(2) });
}

#[test]
fn huge_programs_need_few_registers() {
    let repeat = |count, piece: fn(usize) -> String| (0..count).map(piece).collect::<String>();
    for text in [
        format!("[{}]", repeat(100_000, |i| format!("{i},"))),
        format!("x = {{{}}}", repeat(50_000, |i| format!("{i} => 1,"))),
        format!("f({})", repeat(70_000, |i| format!("{i},"))),
        format!("\"{}\"", repeat(70_000, |i| format!("#{{{i}}} "))),
        format!("case x\n{}end", repeat(10_000, |i| format!("when {i} then {i}\n"))),
        format!("x{}", ".next".repeat(5_000)),
        format!("x{}", " + 1".repeat(5_000)),
    ] {
        assert!(program(&text).registers < 600);
    }
}

#[test]
fn what_is_beyond_the_limits_is_a_syntax_error() {
    assert!(error(&"[".repeat(100_000)).contains("nesting too deep"));
    assert!(error(&format!("{}{}", "f { ".repeat(1_500), "}".repeat(1_500))).contains("nesting too deep"));
    assert!(error(&format!("def f{}", "(".repeat(1_000_000))).contains("nesting too deep"));
    assert!(error(&format!("1 if a{}", " && a".repeat(100_000))).contains("too many terms"));
    assert!(error(&(0..61_000).map(|i| format!("v{i} = 1\n")).collect::<String>()).contains("too many local"));
}

#[test]
fn a_syntax_error_points_at_its_place() {
    assert_eq!(
        error("1\né = 1 2"),
        "test.rb:2: syntax error found\n> 2 | é = 1 2\n    |       ^ unexpected integer, expecting end-of-input\n"
    );
}

#[test]
fn the_library_has_intrinsics_and_hidden_variables() {
    let text = b"class Array\n private\n def f = __g(@x, __len(self))\n alias h f\nend";
    let classes = compile_library(text, "array.rb").unwrap();
    let row = &classes[0].methods[0];
    assert_eq!(
        (row.names.len(), row.placement, names(&row.code)),
        (2, Placement::Private, "GetIvar ArrayLen Send Return".into())
    );
    assert_eq!((&*row.code.sites[0].name, row.code.sites[1].style), (&b"%x"[..], CallStyle::Internal));
    assert_eq!(disassemble(&Code::unpack(&row.code.pack())), disassemble(&row.code));
    assert!(compile_library(b"class Array\n X = 1\nend", "array.rb").is_err());
}

/// The registers that are live before each instruction of the first method in `text`.
fn live_registers(text: &str) -> Vec<Vec<usize>> {
    let program = program(text);
    let code = &program.children[0];
    let liveness = Liveness::of(code);
    let live_at = |at| (0..code.registers.into()).filter(|&register| liveness.is_live(at, register)).collect();
    (0..code.insns.len()).map(live_at).collect()
}

#[test]
fn a_call_keeps_every_local_live_and_a_temporary_only_until_it_is_read() {
    assert_eq!(method("def f(a, b) = g(a) + 1"), "Move Send AddInt Return");
    let live = live_registers("def f(a, b) = g(a) + 1");
    assert_eq!(live[0], [0, 1, 2]);
    assert_eq!(live[1].len(), 4);
    assert_eq!(live[3].len(), 2);
    assert_eq!(live_registers("def f(a, b) = b"), [[0, 2]]);
}
