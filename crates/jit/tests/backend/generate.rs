//! Random programs: nested loops and branches over a pool of values, with every kind of operation.

use std::collections::HashMap;

use inlay_jit::{
    Address, Binary, Block, Bump, Condition, End, Exit, Graph, Op, Rep, State, Target, Test, Unary, Value, Width,
};

use crate::builder::{at, holds};
use crate::world::{self, Plan, mix};

/// A graph, with a record of how it was built for the evaluator.
pub struct Program<'a> {
    pub graph: Graph<'a>,
    pub blocks: HashMap<Block, Body<'a>>,
    /// All the values of each state.
    pub states: HashMap<State, Vec<Value>>,
}

#[derive(Default)]
pub struct Body<'a> {
    pub parameters: Vec<Value>,
    pub ops: Vec<Value>,
    pub end: Option<End<'a>>,
}

struct Generator<'a, 'p> {
    program: Program<'a>,
    plan: &'p Plan,
    draws: u64,
    block: Block,
    /// The values that may be used here. They are the variables of the program, and keep their `Rep`.
    pool: Vec<Value>,
    parent: Option<State>,
    exits: u32,
    budget: u32,
    /// The heads of the loops around, each with its next count.
    loops: Vec<(Block, Value)>,
}

const WORD_OPERATIONS: [Binary; 10] = {
    use Binary::*;
    [Add, Add, Sub, Mul, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned]
};
const WIDTHS: [Width; 6] = [Width::Byte, Width::Short, Width::Half, Width::Full, Width::Full, Width::Full];
const CONSTANTS: [i64; 24] = [
    0,
    0,
    1,
    1,
    -1,
    2,
    3,
    5,
    7,
    8,
    -8,
    9,
    10,
    127,
    128,
    0xff,
    0xff00,
    0xffff,
    0x7fff_ffff,
    0xffff_ffff,
    -0x8000_0000,
    1 << 32,
    i64::MAX,
    i64::MIN,
];

pub fn generate<'a>(arena: &'a Bump, plan: &Plan) -> Program<'a> {
    let graph = Graph::new(arena);
    let (block, program) = (graph.entry(), Program { graph, blocks: HashMap::new(), states: HashMap::new() });
    let (pool, loops) = (Vec::new(), Vec::new());
    let mut generator =
        Generator { program, plan, draws: 0, block, pool, parent: None, exits: 0, budget: plan.size, loops };
    for position in 0..4 {
        let argument = generator.push(Op::Argument(position), if position < 2 { Rep::Tagged } else { Rep::Word });
        generator.pool.push(argument);
    }
    for index in 0..plan.words + plan.floats {
        let rep = if index < plan.floats { Rep::Float } else { generator.choose(&[Rep::Tagged, Rep::Word]) };
        let address = generator.address();
        let loaded = generator.push(Op::Load(Width::Full, address), rep);
        generator.pool.push(loaded);
    }
    while generator.budget > 0 {
        generator.statements(0);
    }
    generator.finish();
    generator.program
}

impl<'a> Generator<'a, '_> {
    fn draw(&mut self) -> u64 {
        self.draws += 1;
        mix(self.plan.seed, self.draws)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.draw() as usize % limit
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn body(&mut self, block: Block) -> &mut Body<'a> {
        self.program.blocks.entry(block).or_default()
    }

    fn push(&mut self, op: Op<'a>, rep: Rep) -> Value {
        let value = self.program.graph.push(self.block, op, rep);
        self.body(self.block).ops.push(value);
        value
    }

    fn end(&mut self, end: End<'a>) {
        self.program.graph.end(self.block, end);
        self.body(self.block).end = Some(end);
    }

    fn begin(&mut self, block: Block, is_cold: bool) {
        self.program.graph.begin(block, is_cold);
        self.block = block;
    }

    fn parameter(&mut self, block: Block, rep: Rep) -> Value {
        let parameter = self.program.graph.add_parameter(block, rep);
        self.body(block).parameters.push(parameter);
        parameter
    }

    fn constant(&mut self, number: i64) -> Value {
        self.push(Op::Constant(number as u64), Rep::Word)
    }

    fn binary(&mut self, binary: Binary, left: Value, right: i64) -> Value {
        let right = self.constant(right);
        self.push(Op::Binary(binary, left, right), Rep::Word)
    }

    fn any_number(&mut self) -> i64 {
        if self.one_in(4) { self.draw() as i64 >> self.below(64) } else { self.choose(&CONSTANTS) }
    }

    /// The places in the pool of the floats, or of the others.
    fn places(&self, floats: bool) -> Vec<usize> {
        (0..self.pool.len())
            .filter(|&place| (self.program.graph.rep(self.pool[place]) == Rep::Float) == floats)
            .collect()
    }

    fn variable(&mut self, floats: bool) -> Value {
        let place = self.choose(&self.places(floats));
        self.pool[place]
    }

    fn word(&mut self) -> Value {
        match self.below(40) {
            0..8 => {
                let number = self.any_number();
                self.constant(number)
            }
            8..14 => {
                let op = Op::Load(self.choose(&WIDTHS), self.address());
                self.push(op, Rep::Word)
            }
            14 => self.push(Op::Frame, Rep::Word),
            _ => self.variable(false),
        }
    }

    fn float(&mut self) -> Value {
        let op = match self.below(8) {
            0 | 1 => Op::Constant(self.choose(&[0.0, -0.0, 1.5, 1e300, f64::NAN]).to_bits()),
            2 => Op::Load(Width::Full, self.address()),
            _ => return self.variable(true),
        };
        self.push(op, Rep::Float)
    }

    fn operand(&mut self, rep: Rep) -> Value {
        if rep == Rep::Float { self.float() } else { self.word() }
    }

    /// Somewhere in the world's data.
    fn address(&mut self) -> Address {
        let base = match self.below(4) {
            0 => self.push(Op::Context, Rep::Word),
            1 => self.push(Op::Frame, Rep::Word),
            2 => self.constant(world::address() as i64),
            _ => {
                let (context, word) = (self.push(Op::Context, Rep::Word), self.variable(false));
                let index = Some((self.binary(Binary::And, word, 15), 1));
                self.push(Op::Offset(Address { base: context, index, offset: 0 }), Rep::Word)
            }
        };
        let (word, scale) = (self.variable(false), self.choose(&[1, 2, 4, 8]));
        let index = match self.below(4) {
            0 => Some((self.binary(Binary::And, word, 7), scale)),
            1 => Some((self.constant(3), scale)),
            _ => None,
        };
        Address { base, index, offset: self.below(160) as i32 }
    }

    fn condition(&mut self) -> Condition {
        use Test::*;
        let test =
            self.choose(&[Equal, Less, LessOrEqual, Below, NoBits, NoBits, FloatEqual, FloatLess, FloatLessOrEqual]);
        let rep = if matches!(test, FloatEqual | FloatLess | FloatLessOrEqual) { Rep::Float } else { Rep::Word };
        Condition { test, left: self.operand(rep), right: self.operand(rep), wanted: self.one_in(2) }
    }

    fn state(&mut self, parent: Option<State>) -> State {
        let share = 1 + self.below(4);
        let mut values = self.pool.clone();
        values.retain(|_| self.one_in(share));
        if self.one_in(3) {
            let op =
                self.choose(&[Op::Constant(4), Op::Constant(1 << 40), Op::Constant(1), Op::Context, Op::StackPointer]);
            values.push(self.push(op, Rep::Tagged));
        }
        let state = self.program.graph.state(parent, &values);
        let inherited = parent.map(|parent| self.program.states[&parent].clone()).unwrap_or_default();
        self.program.states.insert(state, [inherited, values].concat());
        state
    }

    fn exit(&mut self) -> Exit {
        self.exits += 1;
        Exit { number: self.exits - 1, state: self.state(self.parent) }
    }

    /// Gives a variable of the pool the result of `op`.
    fn assign(&mut self, op: Op<'a>, is_float: bool) {
        let place = self.choose(&self.places(is_float));
        self.pool[place] = self.push(op, self.program.graph.rep(self.pool[place]));
    }

    fn statements(&mut self, depth: u32) {
        let parent = self.parent;
        if self.one_in(3) {
            self.parent = Some(self.state(parent));
        }
        for _ in 0..self.below(9) {
            self.budget = self.budget.saturating_sub(1);
            let nests = self.budget > 0 && depth < 4;
            match self.below(24) {
                0 | 1 if nests => self.alternatives(depth + 1),
                2 | 3 if nests => self.repetition(depth + 1),
                4 if nests => self.early_end(depth + 1),
                5..8 if self.plan.calls => self.call(),
                8 | 9 => self.rare_call(),
                10..13 => self.guards(),
                13..16 => self.float_operation(),
                _ => self.word_operation(),
            }
        }
        self.parent = parent;
    }

    fn word_operation(&mut self) {
        let op = match self.below(14) {
            0 | 1 => {
                let (binary, left, right) =
                    (self.choose(&[Binary::Add, Binary::Sub, Binary::Mul]), self.word(), self.word());
                let exit = self.exit();
                if self.plan.times_taken(exit.number) > 0 {
                    Op::Binary(binary, left, right)
                } else {
                    Op::Checked(binary, left, right, exit)
                }
            }
            2 => Op::Binary(self.choose(&[Binary::Div, Binary::Rem]), self.word(), self.divisor()),
            3 => Op::Select(self.condition(), self.word(), self.word()),
            4 => Op::Unary(self.choose(&[Unary::FloatToInt, Unary::FloatToBits]), self.float()),
            5 => Op::Load(self.choose(&WIDTHS), self.address()),
            6 | 7 => {
                let op = match self.below(6) {
                    0 => Op::Keep(self.word()),
                    1 => Op::Store(Width::Full, self.address(), self.float()),
                    _ => Op::Store(self.choose(&WIDTHS), self.address(), self.word()),
                };
                self.push(op, Rep::Word);
                return;
            }
            8 => Op::Binary(Binary::RotateLeft, self.word(), self.word()),
            _ => Op::Binary(self.choose(&WORD_OPERATIONS), self.word(), self.word()),
        };
        self.assign(op, false);
    }

    /// Neither zero nor minus one.
    fn divisor(&mut self) -> Value {
        if self.one_in(3) {
            let word = self.word();
            let even = self.binary(Binary::And, word, -2);
            return self.binary(Binary::Or, even, 2);
        }
        let number = self.any_number();
        self.constant(if matches!(number, 0 | -1) { -7 } else { number })
    }

    fn float_operation(&mut self) {
        use Binary::*;
        let op = match self.below(7) {
            2 => Op::Select(self.condition(), self.float(), self.float()),
            3 => {
                let (when, arguments, otherwise) =
                    (self.condition(), [(); 4].map(|()| self.word()), Some(self.float()));
                let (function, arguments) =
                    (world::float_rare as *const () as usize, self.program.graph.list(&arguments));
                Op::Rarely { when, function, arguments, otherwise, exit: None }
            }
            0 => Op::Unary(self.choose(&[Unary::IntToFloat, Unary::IntToFloat, Unary::BitsToFloat]), self.word()),
            1 => Op::Unary(self.choose(&[Unary::Sqrt, Unary::FloatAbs, Unary::FloatNeg]), self.float()),
            _ => Op::Binary(self.choose(&[FloatAdd, FloatSub, FloatMul, FloatDiv]), self.float(), self.float()),
        };
        self.assign(op, true);
    }

    /// One guard or two share an exit, with operations between them that may move its values.
    fn guards(&mut self) {
        let exit = self.exit();
        let taken = self.plan.times_taken(exit.number);
        for index in 0..1 + self.below(2) {
            let mut condition = self.condition();
            condition.wanted ^= taken >> index & 1 == 1;
            if taken < 3 {
                self.push(Op::Guard(condition, exit), Rep::Word);
            }
            if self.one_in(2) {
                self.word_operation();
            }
        }
    }

    /// The arguments of [`world::site`].
    fn site_arguments(&mut self, exit: Exit) -> &'a [Value] {
        let arguments =
            [self.word(), self.word(), self.push(Op::StackPointer, Rep::Word), self.constant(exit.number.into())];
        self.program.graph.list(&arguments)
    }

    fn call(&mut self) {
        let exit = self.exit();
        let kind = self.below(5);
        let (target, arguments, exit) = match kind {
            0 => (Target::C(self.function(world::site as *const ())), self.site_arguments(exit), Some(exit)),
            1 => {
                let base = match self.below(3) {
                    0 => self.push(Op::Frame, Rep::Word),
                    1 => self.constant(world::address() as i64),
                    _ => {
                        let context = self.push(Op::Context, Rep::Word);
                        self.binary(Binary::Add, context, 0)
                    }
                };
                let target = Target::Compiled { entry: at(base, world::ENTRY), frame_step: self.choose(&[0, 48, 128]) };
                (target, self.site_arguments(exit), Some(exit))
            }
            _ => {
                let reps = [Rep::Word, Rep::Float, Rep::Word, Rep::Word, Rep::Word, Rep::Float, Rep::Word, Rep::Word];
                let arguments = reps.map(|rep| self.operand(rep));
                let function = if kind == 2 { world::float_leaf as *const () } else { world::leaf as *const () };
                (Target::C(self.function(function)), self.program.graph.list(&arguments), None)
            }
        };
        self.assign(Op::Call { target, arguments, exit }, kind == 2);
    }

    /// The address of a function, which is not always a constant.
    fn function(&mut self, function: *const ()) -> Value {
        let address = self.constant(function as i64);
        if self.one_in(3) { self.binary(Binary::Xor, address, 0) } else { address }
    }

    fn rare_call(&mut self) {
        let exit = self.exit();
        match self.below(4) {
            0 => {
                let counter = at(self.push(Op::Context, Rep::Word), world::COUNTER);
                // Without a poll, a count that is below zero shows in the memory.
                let poll = inlay_jit::Poll { function: world::site as *const () as usize, argument: exit.number, exit };
                let poll = (!self.one_in(4)).then_some(poll);
                let amount = self.choose(&[1, 2, 200]);
                self.push(Op::Countdown { counter, amount, poll }, Rep::Word);
            }
            1 => {
                let (when, arguments, otherwise) = (self.condition(), self.site_arguments(exit), Some(self.word()));
                let function = world::site as *const () as usize;
                self.assign(Op::Rarely { when, function, arguments, otherwise, exit: Some(exit) }, false);
            }
            kind => {
                let (when, arguments) = (self.condition(), [(); 4].map(|()| self.word()));
                let (function, arguments) = (world::rare as *const () as usize, self.program.graph.list(&arguments));
                let otherwise = (kind == 2).then(|| self.word());
                let op = Op::Rarely { when, function, arguments, otherwise, exit: None };
                if otherwise.is_some() {
                    self.assign(op, false);
                } else {
                    self.push(op, Rep::Word);
                }
            }
        }
    }

    fn fork(&mut self, count: usize) -> Vec<Block> {
        let blocks: Vec<Block> = (0..count).map(|_| self.program.graph.new_block()).collect();
        let end = if count == 2 {
            End::Branch(self.condition(), blocks[0], blocks[1])
        } else {
            let word = self.word();
            End::Switch(self.binary(Binary::And, word, 3), self.program.graph.list(&blocks))
        };
        self.end(end);
        blocks
    }

    fn alternatives(&mut self, depth: u32) {
        let (count, before) = (self.choose(&[2, 2, 2, 4]), self.pool.clone());
        let mut ends = Vec::new();
        for block in self.fork(count) {
            let is_cold = self.one_in(4);
            self.begin(block, is_cold);
            self.statements(depth);
            ends.push((self.block, std::mem::replace(&mut self.pool, before.clone())));
        }
        let join = self.program.graph.new_block();
        let changed: Vec<usize> =
            (0..before.len()).filter(|&place| ends.iter().any(|end| end.1[place] != before[place])).collect();
        for &place in &changed {
            self.pool[place] = self.parameter(join, self.program.graph.rep(before[place]));
        }
        for (block, pool) in ends {
            self.block = block;
            let arguments: Vec<Value> = changed.iter().map(|&place| pool[place]).collect();
            self.end(End::Jump(join, self.program.graph.list(&arguments)));
        }
        self.begin(join, false);
    }

    /// Jumps to `head`, with `count` and whatever fits its other parameters.
    fn jump_to_head(&mut self, head: Block, count: Value) {
        let mut arguments = vec![count];
        for parameter in self.body(head).parameters.clone().into_iter().skip(1) {
            let rep = self.program.graph.rep(parameter);
            let argument = if self.one_in(5) { self.operand(rep) } else { self.variable(rep == Rep::Float) };
            arguments.push(argument);
        }
        self.end(End::Jump(head, self.program.graph.list(&arguments)));
    }

    fn repetition(&mut self, depth: u32) {
        let (head, share) = (self.program.graph.new_block(), 1 + self.below(5));
        let count = self.parameter(head, Rep::Word);
        let mut inside = self.pool.clone();
        for value in &mut inside {
            if self.one_in(share) {
                *value = self.parameter(head, self.program.graph.rep(*value));
            }
        }
        let (zero, rounds) = (self.constant(0), self.constant(3));
        self.jump_to_head(head, zero);
        self.pool = inside;
        self.begin(head, false);
        let next = self.binary(Binary::Add, count, 1);
        if self.one_in(2) {
            self.statements(depth);
        }
        let (body, done, after) = (self.program.graph.new_block(), self.program.graph.new_block(), self.pool.clone());
        self.end(End::Branch(holds(Test::Less, count, rounds), body, done));
        // The blocks of a loop need not be adjacent.
        let is_done_first = self.one_in(2);
        if is_done_first {
            self.begin(done, false);
        }
        self.begin(body, false);
        self.loops.push((head, next));
        self.statements(depth);
        self.loops.pop();
        self.jump_to_head(head, next);
        (self.block, self.pool) = (done, after);
        if !is_done_first {
            self.begin(done, false);
        }
    }

    /// A branch that does not come back: it goes on with a loop around, or exits.
    fn early_end(&mut self, depth: u32) {
        let (exit, before, is_cold) = (self.exit(), self.pool.clone(), self.one_in(2));
        let (away, on) = (self.program.graph.new_block(), self.program.graph.new_block());
        let mut condition = self.condition();
        let (frame, zero) = (self.push(Op::Frame, Rep::Word), self.constant(0));
        match self.plan.times_taken(exit.number) {
            0 => {}
            1 => condition.wanted = !condition.wanted,
            _ => condition = holds(Test::Equal, frame, zero),
        }
        self.end(End::Branch(condition, away, on));
        self.begin(away, is_cold);
        if self.one_in(2) {
            self.statements(depth);
        }
        if !self.loops.is_empty() && self.one_in(2) {
            let (head, next) = self.choose(&self.loops.clone());
            self.jump_to_head(head, next);
        } else {
            self.end(End::Exit(exit));
        }
        self.pool = before;
        self.begin(on, false);
    }

    fn finish(&mut self) {
        if self.one_in(2) {
            let exit = self.exit();
            return self.end(End::Exit(exit));
        }
        let mut sum = self.word();
        for value in self.pool.clone() {
            let is_float = self.program.graph.rep(value) == Rep::Float;
            let bits = if is_float { self.push(Op::Unary(Unary::FloatToBits, value), Rep::Word) } else { value };
            sum = self.push(Op::Binary(Binary::Sub, bits, sum), Rep::Word);
        }
        self.end(End::Return(sum));
    }
}
