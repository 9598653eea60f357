//! Shorthand for building graphs.

use inlay_jit::{Address, Binary, Block, Bump, Condition, End, Exit, Graph, Op, Rep, Test, Value, Width};

pub struct Builder<'a> {
    pub graph: Graph<'a>,
    pub block: Block,
    pub exits: u32,
}

pub fn at(base: Value, offset: i32) -> Address {
    Address { base, index: None, offset }
}

pub fn holds(test: Test, left: Value, right: Value) -> Condition {
    Condition { test, left, right, wanted: true }
}

pub fn fails(test: Test, left: Value, right: Value) -> Condition {
    Condition { test, left, right, wanted: false }
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a Bump) -> Builder<'a> {
        let graph = Graph::new(arena);
        Builder { block: graph.entry(), graph, exits: 0 }
    }

    pub fn word(&mut self, number: i64) -> Value {
        self.push(Op::Constant(number as u64), Rep::Word)
    }

    pub fn push(&mut self, op: Op<'a>, rep: Rep) -> Value {
        self.graph.push(self.block, op, rep)
    }

    pub fn binary(&mut self, binary: Binary, left: Value, right: Value) -> Value {
        self.push(Op::Binary(binary, left, right), self.graph.rep(left))
    }

    pub fn load(&mut self, address: Address, rep: Rep) -> Value {
        self.push(Op::Load(Width::Full, address), rep)
    }

    pub fn exit(&mut self, values: &[Value]) -> Exit {
        self.exits += 1;
        Exit { number: self.exits - 1, state: self.graph.state(None, values) }
    }

    pub fn guard(&mut self, condition: Condition, state: &[Value]) {
        let exit = self.exit(state);
        self.push(Op::Guard(condition, exit), Rep::Word);
    }

    pub fn checked(&mut self, binary: Binary, left: Value, right: Value, state: &[Value]) -> Value {
        let exit = self.exit(state);
        self.push(Op::Checked(binary, left, right, exit), Rep::Tagged)
    }

    pub fn begin(&mut self, block: Block, is_cold: bool) {
        self.graph.begin(block, is_cold);
        self.block = block;
    }

    pub fn end(&mut self, end: End<'a>) {
        self.graph.end(self.block, end);
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.end(End::Jump(target, self.graph.list(arguments)));
    }

    /// Goes on where `condition` holds, and gives the block for where it does not.
    pub fn branch(&mut self, condition: Condition) -> Block {
        let (then, otherwise) = (self.graph.new_block(), self.graph.new_block());
        self.end(End::Branch(condition, then, otherwise));
        self.begin(then, false);
        otherwise
    }

    /// Jumps to a new block, which has a parameter for each of `arguments`.
    pub fn jump_to_new(&mut self, arguments: &[Value]) -> (Block, Vec<Value>) {
        let block = self.graph.new_block();
        let parameters =
            arguments.iter().map(|&value| self.graph.add_parameter(block, self.graph.rep(value))).collect();
        self.jump(block, arguments);
        (block, parameters)
    }
}
