//! Graphs of shapes that the random programs do not have.

use inlay_jit::{Binary, Bump, CodeSpace, End, Exit, Function, Op, Refusal, Rep, Test, Width};

use crate::builder::{Builder, at, holds};
use crate::programs::{give_number, run};

fn compile(build: impl FnOnce(&mut Builder)) -> Result<(CodeSpace, Function), Refusal> {
    let arena = Bump::new();
    let mut code = Builder::new(&arena);
    build(&mut code);
    let mut space = CodeSpace::new(give_number).unwrap();
    let function = space.compile(&code.graph)?;
    Ok((space, function))
}

#[test]
fn a_leaf_has_no_prologue_and_folds_its_load() {
    let (_space, function) = compile(|code| {
        let (object, shape) = (code.push(Op::Argument(0), Rep::Tagged), code.word(1000));
        let header = code.push(Op::Load(Width::Half, at(object, 0)), Rep::Word);
        code.guard(holds(Test::Equal, header, shape), &[object]);
        let field = code.load(at(object, 8), Rep::Tagged);
        code.end(End::Return(field));
    })
    .unwrap();
    // cmp dword [rdi], 1000; jne exit; mov rax, [rdi + 8]; ret
    let expected = [0x81, 0x3f, 0xe8, 3, 0, 0, 0x75, 5, 0x48, 0x8b, 0x47, 8, 0xc3];
    // SAFETY: the code of a function is readable, and stays while its space does.
    let code = unsafe { std::slice::from_raw_parts(function.entry() as *const u8, function.code_bytes()) };
    assert_eq!(code[..expected.len()], expected);
}

#[test]
fn a_cycle_can_be_entered_in_the_middle() {
    let (space, function) = compile(|code| {
        let [start, skips, limit] = [0, 1, 2].map(|position| code.push(Op::Argument(position), Rep::Word));
        let [zero, one] = [0, 1].map(|number| code.word(number));
        let skipping = code.branch(holds(Test::Equal, skips, zero));
        let (head, at_head) = code.jump_to_new(&[start]);
        code.begin(skipping, false);
        let (middle, in_middle) = code.jump_to_new(&[start]);
        code.begin(head, false);
        let doubled = code.binary(Binary::Add, at_head[0], at_head[0]);
        code.jump(middle, &[doubled]);
        code.begin(middle, false);
        let next = code.binary(Binary::Add, in_middle[0], one);
        let done = code.branch(holds(Test::Less, next, limit));
        code.jump(head, &[next]);
        code.begin(done, false);
        code.end(End::Return(next));
    })
    .unwrap();
    assert_eq!([0, 1].map(|skips| run(&space, &function, [3, skips, 20, 0]).0), [31, 39]);
}

#[test]
fn an_empty_loop_that_never_ends_is_compiled() {
    let (space, function) = compile(|code| {
        let (argument, zero) = (code.push(Op::Argument(0), Rep::Word), code.word(0));
        let endless = code.branch(holds(Test::Less, zero, argument));
        code.end(End::Return(argument));
        code.begin(endless, false);
        let (head, _) = code.jump_to_new(&[]);
        code.begin(head, false);
        let (tail, _) = code.jump_to_new(&[]);
        code.begin(tail, false);
        code.jump(head, &[]);
    })
    .unwrap();
    assert_eq!(run(&space, &function, [5, 0, 0, 0]).0, 5);
}

#[test]
fn each_of_thousands_of_exits_is_told_apart() {
    let (space, function) = compile(|code| {
        let argument = code.push(Op::Argument(0), Rep::Word);
        for number in 0..5000 {
            let limit = code.word(number);
            code.guard(holds(Test::Less, limit, argument), &[argument, limit]);
        }
        code.end(End::Return(argument));
    })
    .unwrap();
    assert!((0..5000).all(|number| run(&space, &function, [number, 0, 0, 0]).0 == 1000 + number));
}

#[test]
fn what_is_too_large_or_unfinished_is_refused() {
    let with_live_values = |count| {
        compile(|code| {
            let context = code.push(Op::Context, Rep::Word);
            let values: Vec<_> = (0..count).map(|index| code.load(at(context, 8 * index), Rep::Word)).collect();
            let exit = code.exit(&values);
            code.end(End::Exit(exit));
        })
    };
    assert!(with_live_values(450).is_ok());
    assert_eq!(with_live_values(600).err(), Some(Refusal::TooLarge));
    let with_large_number = compile(|code| {
        let exit = Exit { number: 1 << 16, ..code.exit(&[]) };
        code.end(End::Exit(exit));
    });
    assert_eq!(with_large_number.err(), Some(Refusal::TooLarge));
    assert_eq!(compile(|code| drop(code.jump_to_new(&[]))).err(), Some(Refusal::Malformed));
}

#[test]
fn a_dump_has_remarks_and_no_dead_code() {
    let arena = Bump::new();
    let mut code = Builder::new(&arena);
    let (limit, one) = (code.push(Op::Argument(0), Rep::Word), code.word(1));
    let (head, carried) = code.jump_to_new(&[one, limit]);
    code.begin(head, false);
    let unused = code.binary(Binary::Mul, carried[1], carried[1]);
    code.graph.remark(head, "count up");
    let next = code.checked(Binary::Add, carried[0], one, &carried[..1]);
    code.jump(head, &[next, unused]);
    let expected =
        "b0:\n  Jump b1(1)\nb1(w2): loop\n  # count up\n  t5 = Checked Add w2, 1, or exit 0 {w2}\n  Jump b1(t5)\n";
    assert_eq!(code.graph.to_string(), expected);
}
