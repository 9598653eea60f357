//! The graph: one function as blocks of machine-level operations, in SSA form.
//!
//! Invariant: a value's definition dominates its uses, and blocks are begun in an order in which every edge goes
//! forward, but for jumps to the head of a loop. The blocks of a loop need not be adjacent.

#![allow(missing_docs, reason = "most variants and fields are explained by their names")]

use bumpalo::Bump;
use bumpalo::collections::Vec;
use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// The result of an operation, or a parameter of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(crate) u32);

/// A run of operations with one way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) u32);

/// A list of values that an exit hands to the client, after those of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State(pub(crate) u32);

/// How a value is held. Any operation on words takes `Tagged` and `Word` alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    /// A word that may refer to an object. While it is live, a collector can find it.
    Tagged,
    Word,
    Float,
}

/// A way out of compiled code. The client numbers its exits from zero, and several operations may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exit {
    pub number: u32,
    pub state: State,
}

/// Narrow loads extend with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Short,
    Half,
    Full,
}

/// `base + index * scale + offset`, where the scale is 1, 2, 4 or 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub index: Option<(Value, u8)>,
    pub offset: i32,
}

/// On words they wrap, and a count of places is taken modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Signed, toward zero. The client rules out a zero divisor and an overflow.
    Div,
    Rem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    IntToFloat,
    /// Toward zero. What does not fit gives `i64::MIN`.
    FloatToInt,
    FloatToBits,
    BitsToFloat,
    Sqrt,
    FloatAbs,
    FloatNeg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
    /// `left & right == 0`
    NoBits,
    /// These three fail where an operand is NaN.
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
}

/// Holds where the outcome of the test equals `wanted`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub test: Test,
    pub left: Value,
    pub right: Value,
    pub wanted: bool,
}

/// What a call goes to. Either takes up to six words, and a C function two floats as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An `extern "C"` function, at the address that the value holds.
    C(Value),
    /// Compiled code, whose entry is stored at `entry`. Its `Op::Frame` is `frame_step` bytes above the caller's.
    Compiled { entry: Address, frame_step: i32 },
}

/// A site that calls `function` with the context, the frame, the stack pointer and `argument`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Poll {
    pub function: usize,
    pub argument: u32,
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op<'a> {
    /// These five belong to no block, and can be used anywhere. A constant is the bits of its word or float.
    Constant(u64),
    /// The two words that the client gave on entry, which stay in registers of their own.
    Context,
    Frame,
    /// The address from which an [`Activation`](crate::Activation) is made. It is the same throughout one call.
    StackPointer,
    /// One of the function's arguments, which are up to six words, by position.
    Argument(u8),

    /// A parameter of a block.
    Parameter,
    Binary(Binary, Value, Value),
    Unary(Unary, Value),
    /// The address itself.
    Offset(Address),
    /// The first value if the condition holds, and otherwise the second.
    Select(Condition, Value, Value),
    /// A full load may give a float. One whose result is not used is left out.
    Load(Width, Address),
    Store(Width, Address, Value),
    /// Keeps a value live up to here, so that a collector finds it.
    Keep(Value),

    /// Exits unless the condition holds.
    Guard(Condition, Exit),
    /// `Add`, `Sub` or `Mul`, which exits on signed overflow, with the values that its state had before.
    Checked(Binary, Value, Value, Exit),
    /// With an exit, the call is a *site*: its activation can be read while it runs, and it exits if it gives zero.
    Call {
        target: Target,
        arguments: &'a [Value],
        exit: Option<Exit>,
    },
    /// Gives `otherwise`, unless the condition holds: then it calls a C function with up to four words, out of line,
    /// with every register saved. With an exit, that call is a site. Without `otherwise`, the result is not to be used.
    Rarely {
        when: Condition,
        function: usize,
        arguments: &'a [Value],
        otherwise: Option<Value>,
        exit: Option<Exit>,
    },
    /// Subtracts from the 32 bits at `counter`. With a `poll`, a result below zero calls its function, as
    /// `Rarely` would.
    Countdown {
        counter: Address,
        amount: i32,
        poll: Option<Poll>,
    },
}

/// How a block ends.
#[derive(Clone, Copy, Debug)]
pub enum End<'a> {
    /// Goes on in a block, with a value for each of its parameters.
    Jump(Block, &'a [Value]),
    /// Goes on in the first block if the condition holds. Neither has parameters or another predecessor.
    Branch(Condition, Block, Block),
    /// Goes on in the block with that index, which must be in range. None has parameters or another predecessor.
    Switch(Value, &'a [Block]),
    Return(Value),
    Exit(Exit),
}

impl Value {
    /// Its number, from zero.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Block {
    /// Its number, from zero.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl State {
    /// Its number, from zero.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What there is to know of a value without looking at its operation.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub rep: Rep,
    /// Where it is defined. That is the entry for what belongs to no block.
    pub block: Block,
    /// Whether it is a constant or has a register of its own, and so is at hand everywhere.
    pub is_fixed: bool,
}

pub(crate) struct Body<'a> {
    pub parameters: Vec<'a, Value>,
    pub ops: Vec<'a, Value>,
    pub end: Option<End<'a>>,
    pub is_cold: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct StateList<'a> {
    pub parent: Option<State>,
    pub values: &'a [Value],
}

pub(crate) struct Remark<'a> {
    pub block: Block,
    /// How many operations the block had.
    pub after: usize,
    pub text: &'a str,
}

/// One function. Nothing may jump to its first block.
pub struct Graph<'a> {
    arena: &'a Bump,
    floating: HashMap<(Op<'a>, Rep), Value, FixedState>,
    pub(crate) ops: Vec<'a, Op<'a>>,
    pub(crate) facts: Vec<'a, Facts>,
    pub(crate) arguments: Vec<'a, Value>,
    pub(crate) pinned: Vec<'a, Value>,
    pub(crate) bodies: Vec<'a, Body<'a>>,
    pub(crate) begun: Vec<'a, Block>,
    pub(crate) states: Vec<'a, StateList<'a>>,
    pub(crate) remarks: Vec<'a, Remark<'a>>,
}

impl<'a> Graph<'a> {
    /// A graph with its first block begun.
    pub fn new(arena: &'a Bump) -> Graph<'a> {
        let mut graph = Graph {
            arena,
            floating: HashMap::default(),
            ops: Vec::with_capacity_in(64, arena),
            facts: Vec::with_capacity_in(64, arena),
            arguments: Vec::new_in(arena),
            pinned: Vec::new_in(arena),
            bodies: Vec::new_in(arena),
            begun: Vec::new_in(arena),
            states: Vec::new_in(arena),
            remarks: Vec::new_in(arena),
        };
        let entry = graph.new_block();
        graph.begin(entry, false);
        graph
    }

    /// The first block.
    pub fn entry(&self) -> Block {
        Block(0)
    }

    /// A block that has no place in the order yet.
    pub fn new_block(&mut self) -> Block {
        let (parameters, ops) = (Vec::new_in(self.arena), Vec::new_in(self.arena));
        self.bodies.push(Body { parameters, ops, end: None, is_cold: false });
        Block(self.bodies.len() as u32 - 1)
    }

    /// Gives `block` its place in the order. A cold one is laid out after the others, and its needs count for less.
    pub fn begin(&mut self, block: Block, is_cold: bool) {
        self.bodies[block.index()].is_cold = is_cold;
        self.begun.push(block);
    }

    /// Adds a parameter after those that `block` has.
    pub fn add_parameter(&mut self, block: Block, rep: Rep) -> Value {
        let value = self.add(Op::Parameter, Facts { rep, block, is_fixed: false });
        self.bodies[block.index()].parameters.push(value);
        value
    }

    /// An operation that belongs to no block. Equal ones are one value.
    pub fn floating(&mut self, op: Op<'a>, rep: Rep) -> Value {
        debug_assert!(op.is_floating());
        let is_fixed = !matches!(op, Op::Argument(_));
        if let Some(&value) = self.floating.get(&(op, rep)) {
            return value;
        }
        let value = self.add(op, Facts { rep, block: self.entry(), is_fixed });
        self.floating.insert((op, rep), value);
        match op {
            Op::Constant(_) => {}
            Op::Argument(_) => self.arguments.push(value),
            _ => self.pinned.push(value),
        }
        value
    }

    /// Appends to a block that has been begun and not ended, which need not be the latest.
    pub fn push(&mut self, block: Block, op: Op<'a>, rep: Rep) -> Value {
        if op.is_floating() {
            return self.floating(op, rep);
        }
        let value = self.add(op, Facts { rep, block, is_fixed: false });
        self.bodies[block.index()].ops.push(value);
        value
    }

    /// Says how `block` ends, in place of what was said before.
    pub fn end(&mut self, block: Block, end: End<'a>) {
        self.bodies[block.index()].end = Some(end);
    }

    /// A state that holds the values of `parent`, and then `values`.
    pub fn state(&mut self, parent: Option<State>, values: &[Value]) -> State {
        self.states.push(StateList { parent, values: self.list(values) });
        State(self.states.len() as u32 - 1)
    }

    /// Copies a list into the arena.
    pub fn list<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    /// The operation that gives `value`.
    pub fn op(&self, value: Value) -> Op<'a> {
        self.ops[value.index()]
    }

    /// How `value` is held.
    pub fn rep(&self, value: Value) -> Rep {
        self.facts[value.index()].rep
    }

    /// How many values there are. `Value::index` and `Block::index` count from zero.
    pub fn len(&self) -> usize {
        self.ops.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.ops.is_empty()
    }

    /// A remark that `Display` prints before what is next pushed to `block`.
    pub fn remark(&mut self, block: Block, text: &str) {
        let after = self.body(block).ops.len();
        self.remarks.push(Remark { block, after, text: self.arena.alloc_str(text) });
    }

    fn add(&mut self, op: Op<'a>, facts: Facts) -> Value {
        self.ops.push(op);
        self.facts.push(facts);
        Value(self.ops.len() as u32 - 1)
    }

    pub(crate) fn body(&self, block: Block) -> &Body<'a> {
        &self.bodies[block.index()]
    }

    /// The values of `state` itself, and then those of each parent in turn.
    pub(crate) fn state_chain(&self, state: State) -> impl Iterator<Item = &'a [Value]> {
        let lists =
            std::iter::successors(Some(self.states[state.index()]), |list| Some(self.states[list.parent?.index()]));
        lists.map(|list| list.values)
    }

    pub(crate) fn block_of(&self, value: Value) -> Block {
        self.facts[value.index()].block
    }

    pub(crate) fn is_fixed(&self, value: Value) -> bool {
        self.facts[value.index()].is_fixed
    }

    pub(crate) fn constant(&self, value: Value) -> Option<u64> {
        match self.ops[value.index()] {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }
}
