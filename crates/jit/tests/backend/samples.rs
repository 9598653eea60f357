//! Graphs such as a front end would make.

use inlay_jit::{Address, Binary, Bump, End, Graph, Op, Rep, Target, Test, Value, Width};

use crate::builder::{Builder, at, fails, holds};

/// The context of the samples.
#[repr(C)]
pub struct Context {
    pub countdown: i32,
    pub polls: u32,
    pub entry: usize,
}

extern "C" fn poll(context: &mut Context) -> u64 {
    context.countdown = 100;
    context.polls += 1;
    1
}

fn tick(code: &mut Builder, state: &[Value]) {
    let (context, exit) = (code.push(Op::Context, Rep::Word), code.exit(state));
    code.push(
        Op::Countdown {
            counter: at(context, 0),
            amount: 1,
            poll: Some(inlay_jit::Poll { function: poll as *const () as usize, argument: 0, exit }),
        },
        Rep::Word,
    );
}

/// Fibonacci numbers, of and as integers that are tagged with a low bit.
pub fn fibonacci(arena: &Bump) -> Graph<'_> {
    let mut code = Builder::new(arena);
    let (n, context) = (code.push(Op::Argument(0), Rep::Tagged), code.push(Op::Context, Rep::Word));
    let [one, two, four, five] = [1, 2, 4, 5].map(|number| code.word(number));
    code.guard(fails(Test::NoBits, n, one), &[n]);
    let large = code.branch(holds(Test::Less, n, five));
    code.end(End::Return(n));
    code.begin(large, false);
    tick(&mut code, &[n]);
    let mut state = vec![n];
    for step in [two, four] {
        let smaller = code.checked(Binary::Sub, n, step, &state);
        let target = Target::Compiled { entry: at(context, 8), frame_step: 32 };
        let (arguments, exit) = (code.graph.list(&[smaller]), Some(code.exit(&state)));
        state.push(code.push(Op::Call { target, arguments, exit }, Rep::Tagged));
    }
    code.guard(fails(Test::NoBits, state[1], one), &state);
    code.guard(fails(Test::NoBits, state[2], one), &state);
    let untagged = code.binary(Binary::Sub, state[2], one);
    let sum = code.checked(Binary::Add, state[1], untagged, &state);
    code.end(End::Return(sum));
    code.graph
}

/// A loop from zero to `limit`, which carries `values`. Gives their last ones.
fn count(
    code: &mut Builder,
    limit: Value,
    values: &[Value],
    state: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value], &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let (zero, one) = (code.word(0), code.word(1));
    let (head, carried) = code.jump_to_new(&[&[zero], values].concat());
    code.begin(head, false);
    let done = code.branch(holds(Test::Less, carried[0], limit));
    let results = body(code, carried[0], &carried[1..], &[state, &carried].concat());
    let index = code.checked(Binary::Add, carried[0], one, &[state, &carried[..1], &results].concat());
    let next = [&[index], &results[..]].concat();
    tick(code, &[state, &next].concat());
    code.jump(head, &next);
    code.begin(done, false);
    carried[1..].to_vec()
}

/// The address of an item of an array whose first word is its length.
fn item(code: &mut Builder, array: Value, index: Value, state: &[Value]) -> Address {
    let length = code.load(at(array, 0), Rep::Word);
    code.guard(holds(Test::Below, index, length), state);
    Address { base: array, index: Some((index, 8)), offset: 8 }
}

fn row(code: &mut Builder, matrix: Value, index: Value, state: &[Value]) -> Value {
    let address = item(code, matrix, index, state);
    code.load(address, Rep::Tagged)
}

/// Takes two square matrices of floats, one for their product, and their size.
pub fn matrix_product(arena: &Bump) -> Graph<'_> {
    let mut code = Builder::new(arena);
    let arguments = [0, 1, 2, 3].map(|position| code.push(Op::Argument(position), Rep::Tagged));
    let [left, right, product, size] = arguments;
    count(&mut code, size, &[], &arguments, |code, i, _, state| {
        let (left_row, product_row) = (row(code, left, i, state), row(code, product, i, state));
        count(code, size, &[], state, |code, j, _, state| {
            let zero = code.push(Op::Constant(0), Rep::Float);
            let sums = count(code, size, &[zero], state, |code, k, sums, state| {
                let right_row = row(code, right, k, state);
                let factors = [item(code, left_row, k, state), item(code, right_row, j, state)];
                let [first, second] = factors.map(|address| code.load(address, Rep::Float));
                let term = code.binary(Binary::FloatMul, first, second);
                vec![code.binary(Binary::FloatAdd, sums[0], term)]
            });
            let address = item(code, product_row, j, state);
            code.push(Op::Store(Width::Full, address, sums[0]), Rep::Word);
            Vec::new()
        })
    });
    code.end(End::Return(product));
    code.graph
}

/// About `size` operations like those of inlined methods: guards, loads, branches and calls, under three frames.
pub fn inlined_calls(arena: &Bump, size: usize) -> Graph<'_> {
    let mut code = Builder::new(arena);
    let (this, context) = (code.push(Op::Argument(0), Rep::Tagged), code.push(Op::Context, Rep::Word));
    let [one, seven, shape] = [1, 7, 1234].map(|number| code.word(number));
    let mut locals = [this, one, seven, this, shape, one, this, one, one, seven];
    for round in 0..size / 12 {
        let outer = code.graph.state(None, &locals);
        let middle = code.graph.state(Some(outer), &locals[2..]);
        let exit = |code: &mut Builder, values: &[Value]| {
            let own = code.exit(&[]);
            inlay_jit::Exit { state: code.graph.state(Some(middle), &[&locals[5..], values].concat()), ..own }
        };
        let object = code.load(at(this, 8), Rep::Tagged);
        let before = exit(&mut code, &[object]);
        code.push(Op::Guard(holds(Test::NoBits, object, seven), before), Rep::Word);
        let header = code.push(Op::Load(Width::Half, at(object, 0)), Rep::Word);
        code.push(Op::Guard(holds(Test::Equal, header, shape), before), Rep::Word);
        let field = code.load(at(object, 16), Rep::Tagged);
        let other = code.branch(holds(Test::Less, field, locals[round % 7]));
        let on_overflow = exit(&mut code, &[field]);
        let sum = code.push(Op::Checked(Binary::Add, field, locals[round % 3], on_overflow), Rep::Tagged);
        let doubled = code.binary(Binary::Add, sum, sum);
        let (join, results) = code.jump_to_new(&[doubled]);
        code.begin(other, false);
        let (arguments, exit) = (code.graph.list(&[object, field]), Some(exit(&mut code, &[])));
        let target = Target::Compiled { entry: at(context, 8), frame_step: 64 };
        let result = code.push(Op::Call { target, arguments, exit }, Rep::Tagged);
        code.jump(join, &[result]);
        code.begin(join, false);
        locals[round % 10] = code.binary(Binary::Or, results[0], one);
        let flag = code.binary(Binary::And, results[0], seven);
        code.push(Op::Store(Width::Full, at(this, 24), flag), Rep::Word);
    }
    code.end(End::Return(locals[0]));
    code.graph
}
