//! Adds machine-level operations to the current path. What it has worked out or checked already is not added again.

use inlay_jit::{Address, Binary, Block, Condition, End, Exit, Op, Rep, Target, Test, Unary, Value as Node, Width};
use smallvec::SmallVec;

use super::Builder;
use super::facts::{Changes, Fact, Key, Topic};
use super::state::State;
use crate::runtime::Vm;

/// The address of a helper.
macro_rules! helper {
    ($name:ident $(::<$parameter:literal>)?) => {
        $crate::jit::helpers::$name $(::<$parameter>)? as *const () as usize
    };
}
pub(super) use helper;

/// How far into the VM one of its parts is.
pub(super) fn offset_in<T>(vm: &Vm, part: *const T) -> i32 {
    (part.addr() - std::ptr::from_ref(vm).addr()) as i32
}

pub(super) fn at(base: Node, offset: usize) -> Address {
    Address { base, index: None, offset: offset as i32 }
}

pub(super) fn holds(test: Test, left: Node, right: Node) -> Condition {
    Condition { test, left, right, wanted: true }
}

pub(super) fn fails(test: Test, left: Node, right: Node) -> Condition {
    negated(holds(test, left, right))
}

pub(super) fn negated(condition: Condition) -> Condition {
    Condition { wanted: !condition.wanted, ..condition }
}

fn key_of(condition: Condition) -> Key {
    Key::pair(Topic::Holds, condition.test as u32, condition.left, condition.right)
}

/// Which arm of a choice is seldom taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seldom {
    Neither,
    First,
    Second,
}

impl<'a> Builder<'a> {
    /// The current block, which gets its place in the order when it is first needed.
    pub(super) fn block(&mut self) -> Block {
        if !std::mem::replace(&mut self.now.is_begun, true) {
            self.graph.begin(self.now.block, self.now.is_cold);
        }
        self.now.block
    }

    pub(super) fn push(&mut self, op: Op<'a>, rep: Rep) -> Node {
        let block = self.block();
        self.graph.push(block, op, rep)
    }

    /// Ends the current path.
    pub(super) fn end<T>(&mut self, end: End<'a>) -> Option<T> {
        let block = self.block();
        self.graph.end(block, end);
        self.is_open = false;
        None
    }

    pub(super) fn word(&mut self, bits: i64) -> Node {
        self.graph.floating(Op::Constant(bits as u64), Rep::Word)
    }

    pub(super) fn address_of<T>(&mut self, pointer: *const T) -> Node {
        self.word(pointer.expose_provenance() as i64)
    }

    pub(super) fn bits_of(&self, node: Node) -> Option<i64> {
        if let Op::Constant(bits) = self.graph.op(node) { Some(bits as i64) } else { None }
    }

    pub(super) fn context(&mut self) -> Node {
        self.graph.floating(Op::Context, Rep::Word)
    }

    pub(super) fn in_vm<T>(&mut self, part: *const T) -> Address {
        Address { base: self.context(), index: None, offset: offset_in(self.vm, part) }
    }

    pub(super) fn load(&mut self, width: Width, address: Address) -> Node {
        self.push(Op::Load(width, address), Rep::Word)
    }

    pub(super) fn load_value(&mut self, address: Address) -> Node {
        self.push(Op::Load(Width::Full, address), Rep::Tagged)
    }

    pub(super) fn store(&mut self, width: Width, address: Address, node: Node) {
        self.push(Op::Store(width, address, node), Rep::Word);
    }

    pub(super) fn store_bits(&mut self, address: Address, bits: u64) {
        let node = self.word(bits as i64);
        self.store(Width::Full, address, node);
    }

    /// The node that is known for `key`, or else the one that `make` gives.
    pub(super) fn remember(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Node) -> Node {
        self.now.facts.node(key).unwrap_or_else(|| {
            let node = make(self);
            self.now.facts.add(key, Fact::Node(node));
            node
        })
    }

    pub(super) fn binary(&mut self, operation: Binary, left: Node, right: Node) -> Node {
        let is_float = matches!(operation, Binary::FloatAdd | Binary::FloatSub | Binary::FloatMul | Binary::FloatDiv);
        let folded = self.bits_of(left).zip(self.bits_of(right)).and_then(|(left, right)| fold(operation, left, right));
        if let Some(bits) = folded {
            return self.word(bits);
        }
        let rep = if is_float { Rep::Float } else { Rep::Word };
        let key = Key::pair(Topic::Operation, operation as u32, left, right);
        self.remember(key, |this| this.push(Op::Binary(operation, left, right), rep))
    }

    pub(super) fn binary_with(&mut self, operation: Binary, left: Node, right: i64) -> Node {
        let right = self.word(right);
        self.binary(operation, left, right)
    }

    pub(super) fn unary(&mut self, operation: Unary, operand: Node) -> Node {
        let rep = if matches!(operation, Unary::FloatToInt | Unary::FloatToBits) { Rep::Word } else { Rep::Float };
        let key = Key::pair(Topic::Operation, 0x100 + operation as u32, operand, operand);
        self.remember(key, |this| this.push(Op::Unary(operation, operand), rep))
    }

    pub(super) fn checked(&mut self, operation: Binary, left: Node, right: Node) -> Node {
        let key = Key::pair(Topic::Operation, 0x200 + operation as u32, left, right);
        self.remember(key, |this| {
            let exit = this.retry_exit();
            this.push(Op::Checked(operation, left, right, exit), Rep::Word)
        })
    }

    pub(super) fn offset(&mut self, address: Address) -> Node {
        if address.index.is_none() && address.offset == 0 {
            address.base
        } else {
            self.push(Op::Offset(address), Rep::Word)
        }
    }

    pub(super) fn test_with(&mut self, test: Test, left: Node, right: i64) -> Condition {
        holds(test, left, self.word(right))
    }

    /// Whether the condition holds, if that is known.
    pub(super) fn outcome(&self, condition: Condition) -> Option<bool> {
        let constants = self.bits_of(condition.left).zip(self.bits_of(condition.right));
        let passes = match (condition.test, constants) {
            (Test::Equal, Some((left, right))) => left == right,
            (Test::Less, Some((left, right))) => left < right,
            (Test::LessOrEqual, Some((left, right))) => left <= right,
            (Test::Below, Some((left, right))) => (left as u64) < right as u64,
            (Test::NoBits, Some((left, right))) => left & right == 0,
            (Test::Equal, _) if condition.left == condition.right => true,
            _ => self.now.facts.number(key_of(condition))? == 1,
        };
        Some(passes == condition.wanted)
    }

    pub(super) fn note_holding(state: &mut State, condition: Condition) {
        state.facts.add(key_of(condition), Fact::Number(condition.wanted.into()));
    }

    /// Goes on only where the condition holds, and otherwise has the interpreter run the instruction.
    #[must_use]
    pub(super) fn guard(&mut self, condition: Condition) -> Option<()> {
        self.guard_with(condition, Builder::retry_exit)
    }

    #[must_use]
    pub(super) fn guard_with(&mut self, condition: Condition, exit: impl FnOnce(&mut Self) -> Exit) -> Option<()> {
        match self.outcome(condition) {
            Some(true) => {}
            Some(false) => {
                let exit = exit(self);
                return self.end(End::Exit(exit));
            }
            None => {
                let exit = exit(self);
                self.push(Op::Guard(condition, exit), Rep::Word);
                Builder::note_holding(&mut self.now, condition);
            }
        }
        Some(())
    }

    /// Goes on where the condition holds, and gives the path where it does not.
    pub(super) fn split(&mut self, condition: Condition, seldom: Seldom) -> State {
        let (block, first, second) = (self.block(), self.graph.new_block(), self.graph.new_block());
        self.graph.end(block, End::Branch(condition, first, second));
        let is_cold = self.now.is_cold || seldom == Seldom::Second;
        let mut other = State { block: second, is_begun: false, is_cold, ..self.now.clone() };
        Builder::note_holding(&mut other, negated(condition));
        (self.now.block, self.now.is_begun) = (first, false);
        self.now.is_cold |= seldom == Seldom::First;
        Builder::note_holding(&mut self.now, condition);
        other
    }

    /// Gives the nodes of one of two arms, which leave the registers and the objects alone.
    pub(super) fn choose<const N: usize>(
        &mut self,
        condition: Condition,
        seldom: Seldom,
        first: impl FnOnce(&mut Self) -> Option<[Node; N]>,
        second: impl FnOnce(&mut Self) -> Option<[Node; N]>,
    ) -> Option<[Node; N]> {
        if let Some(is_first) = self.outcome(condition) {
            return if is_first { first(self) } else { second(self) };
        }
        let (is_cold, retry) = (self.now.is_cold, self.now.retry);
        let other = self.split(condition, seldom);
        let first = first(self).map(|nodes| (self.block(), nodes, self.take()));
        self.resume(other);
        let second = second(self).map(|nodes| (self.block(), nodes, self.take()));
        let ((left_block, left, mut state), (right_block, right, other)) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (Some((_, nodes, state)), None) | (None, Some((_, nodes, state))) => {
                self.resume(state);
                return Some(nodes);
            }
            (None, None) => return None,
        };
        let join = self.graph.new_block();
        let results = std::array::from_fn(|index| {
            let reps = [left[index], right[index]].map(|node| self.graph.rep(node));
            self.graph.add_parameter(join, if reps.contains(&Rep::Tagged) { Rep::Tagged } else { reps[0] })
        });
        self.graph.end(left_block, End::Jump(join, self.graph.list(&left)));
        self.graph.end(right_block, End::Jump(join, self.graph.list(&right)));
        state.facts.meet(&other.facts);
        self.resume(State { block: join, is_begun: false, is_cold, retry, ..state });
        Some(results)
    }

    /// Sets the current path aside.
    pub(super) fn take(&mut self) -> State {
        self.is_open = false;
        let empty = State::new(self.now.block);
        std::mem::replace(&mut self.now, empty)
    }

    pub(super) fn resume(&mut self, state: State) {
        (self.now, self.is_open) = (state, true);
    }

    /// Calls a helper that does not look at the stack.
    pub(super) fn call_plain(&mut self, function: usize, arguments: &[Node], rep: Rep) -> Node {
        let target = Target::C(self.word(function as i64));
        self.push(Op::Call { target, arguments: self.graph.list(arguments), exit: None }, rep)
    }

    /// The same, with the VM for its first argument and a value for its result.
    pub(super) fn call_helper(&mut self, function: usize, arguments: &[Node]) -> Node {
        let all: SmallVec<[Node; 6]> = [self.context()].into_iter().chain(arguments.iter().copied()).collect();
        self.call_plain(function, &all, Rep::Tagged)
    }

    /// Calls a helper out of line, with the VM and `arguments`, where the condition holds.
    pub(super) fn rarely(
        &mut self,
        when: Condition,
        function: usize,
        arguments: &[Node],
        otherwise: Option<Node>,
    ) -> Node {
        let all: SmallVec<[Node; 4]> = [self.context()].into_iter().chain(arguments.iter().copied()).collect();
        self.push(Op::Rarely { when, function, arguments: self.graph.list(&all), otherwise, exit: None }, Rep::Tagged)
    }

    /// Notes what has been changed, on this path and in each loop that it is in.
    pub(super) fn change(&mut self, changes: Changes) {
        self.now.facts.forget(changes);
        for frame in &mut self.frames {
            frame.loops.iter_mut().for_each(|open| open.changes = open.changes.or(changes));
        }
        if changes.calls {
            self.forget_written_locals();
        }
    }
}

fn fold(operation: Binary, left: i64, right: i64) -> Option<i64> {
    Some(match operation {
        Binary::Add => left.wrapping_add(right),
        Binary::Sub => left.wrapping_sub(right),
        Binary::Mul => left.wrapping_mul(right),
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::ShiftLeft => left.wrapping_shl(right as u32),
        Binary::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
        Binary::ShiftRightSigned => left.wrapping_shr(right as u32),
        _ => return None,
    })
}
