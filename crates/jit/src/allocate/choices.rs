//! Which register a value gets, and which value gives one up.

use super::forecast::Hint;
use super::walk::Allocator;
use crate::graph::{Binary, Op, Value};
use crate::liveness::Moment;
use crate::plan::Position;
use crate::x64::registers::{RAX, RDX, Register, RegisterSet, clobbers};

/// How many parameters a hint is followed through.
const HINT_REACH: usize = 6;

impl Allocator<'_> {
    /// A register for an operand that could be read from its slot, if it is wanted again soon enough.
    pub fn register_worth_loading(&mut self, value: Value) -> Option<Register> {
        let next_use = self.next_use(value);
        if self.last_use[value.index()] <= Moment::exiting(self.position) || next_use >= self.next_call() {
            return None;
        }
        let allowed = RegisterSet::for_rep(self.plan.graph.rep(value)) - self.locked;
        if self.is_invariant(value) {
            // The head of the loop found no room for it.
            return (allowed - self.registers.occupied - self.reserved).first();
        }
        if let Some(register) = self.pick(value, allowed - self.registers.occupied) {
            return Some(register);
        }
        let victim = self.victim(allowed);
        if self.next_use(self.registers.values[victim.index()]) <= next_use {
            return None;
        }
        self.evict(victim);
        Some(victim)
    }

    /// Whether `value` comes from outside the loop that this block is in, and that loop calls nothing.
    fn is_invariant(&self, value: Value) -> bool {
        let flow = &self.plan.flow;
        flow[self.block].innermost.is_some_and(|head| {
            (self.forecast.needs(head).clobbers & RegisterSet::FLOATS).is_empty()
                && !flow.is_inside(self.plan.graph.block_of(value), head)
        })
    }

    pub fn next_use(&self, value: Value) -> Position {
        self.forecast.next_use(value, self.block, self.position)
    }

    pub fn next_call(&self) -> Position {
        self.forecast.next_call(self.block, self.position)
    }

    /// The register in which `value` is expected later.
    pub fn hinted(&self, mut value: Value) -> Option<Register> {
        for _ in 0..HINT_REACH {
            match self.forecast.hints[value.index()] {
                Hint::None => break,
                Hint::Register(register) => return Some(register),
                Hint::Parameter(parameter) if self.chosen[parameter.index()].is_none() => value = parameter,
                Hint::Parameter(parameter) => return self.chosen[parameter.index()],
            }
        }
        None
    }

    /// The best of the `free` registers for `value`.
    pub fn pick(&self, value: Value, free: RegisterSet) -> Option<Register> {
        self.hinted(value).filter(|&hint| free.has(hint)).or((free - self.reserved).first()).or(free.first())
    }

    /// Finds or frees one of the `allowed` registers.
    pub fn take_register(&mut self, value: Value, allowed: RegisterSet) -> Register {
        self.pick(value, allowed - self.registers.occupied).unwrap_or_else(|| {
            let victim = self.victim(allowed);
            self.evict(victim);
            victim
        })
    }

    /// The register whose value is wanted last. Among equals, one that needs no store.
    fn victim(&self, allowed: RegisterSet) -> Register {
        let cost = |register: &Register| {
            (self.next_use(self.registers.values[register.index()]), !self.registers.dirty.has(*register))
        };
        allowed.iter().max_by_key(cost).expect("no operation reads as many values as there are registers")
    }

    /// The operands in whose registers the machine would leave the result of `value`, the better one first.
    pub fn overwritten_operands(&self, value: Value) -> [Option<Value>; 2] {
        match self.plan.graph.ops[value.index()] {
            Op::Binary(binary, left, right) | Op::Checked(binary, left, right, _) => {
                [Some(left), Some(right).filter(|_| binary.commutes())]
            }
            Op::Unary(_, operand) => [Some(operand), None],
            Op::Select(_, then, otherwise) => [Some(otherwise), Some(then)],
            Op::Rarely { otherwise, .. } => [otherwise, None],
            _ => [None, None],
        }
    }

    /// The result may share a register with any input, and with any value that dies here.
    pub fn choose_result(&mut self, value: Value, dying: &[(Value, Moment)]) -> Register {
        let class = RegisterSet::for_rep(self.plan.graph.rep(value));
        let in_place = self.overwritten_operands(value).map(|operand| self.register_of[operand?.index()]);
        let hint = self.hinted(value).filter(|&hint| class.has(hint));
        if let Some(hint) = hint
            && self.only_waits_for_a_site(hint)
        {
            self.evict(hint);
        }
        let (mut available, mut read_by_exit) = (class - self.registers.occupied, RegisterSet::NONE);
        for &(dead, moment) in dying {
            available = available | self.set_of(dead) & class;
            if moment == Moment::exiting(self.position) {
                read_by_exit = read_by_exit | self.set_of(dead) & self.registers.dirty;
            }
        }
        let op = &self.plan.graph.ops[value.index()];
        let natural = match op {
            Op::Binary(Binary::Div, ..) => Some(RAX),
            Op::Binary(Binary::Rem, ..) => Some(RDX),
            _ => None,
        };
        let good = available - self.awkward_results(op, in_place, read_by_exit);
        let best = [hint, in_place[0], in_place[1], natural].into_iter().flatten().find(|&register| good.has(register));
        best.or_else(|| self.pick(value, good))
            .or(available.first())
            .unwrap_or_else(|| self.take_register(value, class))
    }

    /// Whether the value in `register` is going to be stored for a site later in this block, with no use before that.
    fn only_waits_for_a_site(&self, register: Register) -> bool {
        if !self.registers.occupied.has(register) {
            return false;
        }
        let (plan, value, call) = (self.plan, self.registers.values[register.index()], self.next_call());
        call < plan.span(self.block).end
            && plan.graph.ops[plan.op_at(call).index()].exit().is_some()
            && self.last_use[value.index()] > Moment::reading(call)
            && self.next_use(value) > call
    }

    /// The registers that the result of `op` could reach only by way of the scratch register.
    fn awkward_results(&self, op: &Op, in_place: [Option<Register>; 2], read_by_exit: RegisterSet) -> RegisterSet {
        let mut awkward = match *op {
            Op::Checked(Binary::Mul, ..) => return read_by_exit,
            Op::Checked(..) => read_by_exit | self.locked,
            Op::Binary(binary, _, right) if binary.is_shift() => {
                return clobbers(self.plan.graph, op) | self.set_of(right);
            }
            Op::Binary(..) => self.locked,
            _ => RegisterSet::NONE,
        };
        in_place.into_iter().flatten().for_each(|register| awkward.remove(register));
        awkward
    }

    fn set_of(&self, value: Value) -> RegisterSet {
        self.register_of[value.index()].map(RegisterSet::of).unwrap_or_default()
    }
}
