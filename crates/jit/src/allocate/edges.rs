//! Between blocks: where a block has its values at its start, and the moves that put them there.

use smallvec::SmallVec;

use super::forecast::NEVER;
use super::walk::Allocator;
use super::{Allocation, Location, Move, Registers, sequence, slots};
use crate::Refusal;
use crate::graph::{Block, End, Op, Rep, Value};
use crate::plan::{Plan, Position};
use crate::x64::registers::{ARGUMENTS, Register, RegisterSet};

/// How many registers a loop's own values can claim from its invariants. The more of them are live at once, the more
/// are there for exits alone.
const WORKING_REGISTERS: usize = 4;

/// The arguments of the function that are used, each with the register in which it arrives.
pub(super) fn arguments(plan: &Plan) -> impl Iterator<Item = (Value, Register)> {
    let used = plan.graph.arguments.iter().filter(|&&value| plan.usage.is_used(value));
    used.filter_map(|&value| match plan.graph.op(value) {
        Op::Argument(position) => Some((value, ARGUMENTS[usize::from(position)])),
        _ => None,
    })
}

/// How much a value deserves a register throughout a loop, most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    UsedParameter,
    UsedInvariant,
    /// It would cost a store in each round.
    IdleParameter,
    IdleInvariant,
}

struct Candidate {
    claim: Claim,
    next_use: Position,
    value: Value,
}

impl Allocator<'_> {
    /// Where the current block is to have its values at its start.
    pub fn choose_start(&mut self) -> Registers {
        let (plan, block) = (self.plan, self.block);
        if block == plan.graph.entry() {
            return self.start_function();
        }
        let mut registers = self.merge();
        if plan.flow.is_head(block) {
            registers = self.start_loop(&registers);
        }
        for parameter in plan.parameters(block) {
            self.chosen[parameter.index()] = registers.find(parameter);
        }
        registers
    }

    fn start_function(&mut self) -> Registers {
        // At a site the pinned registers cannot be read, so a state gets a copy.
        for &value in &self.plan.usage.pinned_in_states {
            let from = self.home(value);
            self.has_slot[value.index()] = true;
            self.output.moves.push(Move { to: Location::Slot(value.0), from });
        }
        let mut registers = Registers::EMPTY;
        for (value, register) in arguments(self.plan) {
            if registers.occupied.has(register) {
                // The same argument, taken with another `Rep`.
                let to = self.home(value);
                self.output.moves.push(Move { to, from: Location::Register(register) });
            } else {
                registers.put(register, value, true);
            }
        }
        registers
    }

    /// Follows the predecessor that has the most in registers, as far as the others do not lose by it.
    fn merge(&mut self) -> Registers {
        let (plan, block) = (self.plan, self.block);
        let walked =
            plan.flow[block].predecessors.iter().filter_map(|&from| Some((from, self.ends[from.index()].as_ref()?)));
        let walked: SmallVec<[(Block, &Registers); 4]> = walked.collect();
        let &(leader, model) =
            walked.iter().max_by_key(|(_, end)| end.occupied.len()).expect("a block is walked after a predecessor");
        let mut registers = *model;
        for (register, value) in model.iter() {
            if !self.liveness.enters(block, value) {
                registers.clear(register);
            } else if walked.len() > 1 {
                if !walked.iter().all(|(_, end)| end.find(value).is_some()) && self.next_use(value) >= self.next_call()
                {
                    registers.clear(register);
                } else if walked.iter().any(|(_, end)| end.find_dirty(value).is_some()) {
                    registers.dirty.add(register);
                }
            }
        }
        let mut homeless = SmallVec::<[Value; 8]>::new();
        for (parameter, argument) in plan.passed(leader) {
            let free = RegisterSet::for_rep(plan.graph.rep(parameter)) - registers.occupied;
            let current = model.find(argument);
            if current.is_none() && !plan.graph.is_fixed(argument) && self.next_use(parameter) > self.next_call() {
                continue;
            }
            let expected = if plan.flow.is_head(block) { None } else { self.chosen[parameter.index()] };
            match [expected, current].into_iter().flatten().find(|&register| free.has(register)) {
                Some(register) => registers.put(register, parameter, true),
                None => homeless.push(parameter),
            }
        }
        for parameter in homeless {
            let free = RegisterSet::for_rep(plan.graph.rep(parameter)) - registers.occupied;
            if let Some(register) = self.pick(parameter, free) {
                registers.put(register, parameter, true);
            }
        }
        registers
    }

    /// Gives registers to what the loop uses, and leaves as many free as its own values need.
    fn start_loop(&mut self, arriving: &Registers) -> Registers {
        let needs = self.forecast.needs(self.block);
        let next_call = self.next_call();
        let mut registers = Registers::EMPTY;
        for (class, pressure) in [RegisterSet::WORDS, RegisterSet::FLOATS].into_iter().zip(needs.pressure) {
            let mut candidates = self.candidates(class, arriving, pressure);
            let safe = class - needs.clobbers;
            let mut safe_left = safe.len();
            let mut movers = SmallVec::<[(Value, RegisterSet); 16]>::new();
            candidates.truncate(class.len());
            for Candidate { claim, next_use, value } in candidates {
                let allowed = if safe_left > 0 {
                    safe_left -= 1;
                    safe
                } else if claim == Claim::UsedParameter || claim == Claim::UsedInvariant && next_use < next_call {
                    class - safe
                } else {
                    continue;
                };
                match arriving.find(value).filter(|&register| allowed.has(register)) {
                    Some(register) => registers.put(register, value, false),
                    None => movers.push((value, allowed)),
                }
            }
            for (value, allowed) in movers {
                if let Some(register) = (allowed - registers.occupied).first() {
                    registers.put(register, value, false);
                }
            }
        }
        for register in registers.occupied.iter() {
            let value = registers.values[register.index()];
            if self.plan.graph.block_of(value) == self.block || arriving.find_dirty(value).is_some() {
                registers.dirty.add(register);
            }
        }
        registers
    }

    /// The values of one class that there is room for at the head of the current loop, best first.
    fn candidates(&self, class: RegisterSet, arriving: &Registers, pressure: usize) -> Vec<Candidate> {
        let (plan, head) = (self.plan, self.block);
        let end = self.forecast.needs(head).end;
        let mut excess = pressure.saturating_sub(class.len());
        let mut candidates = Vec::new();
        let live = self.liveness.entering(head).chain(plan.parameters(head));
        for value in live.filter(|&value| (plan.graph.rep(value) == Rep::Float) == (class == RegisterSet::FLOATS)) {
            let next_use = self.next_use(value);
            let claim = match (plan.graph.block_of(value) == head, next_use != NEVER && next_use <= end) {
                (true, true) => Claim::UsedParameter,
                (false, true) => Claim::UsedInvariant,
                (true, false) => Claim::IdleParameter,
                (false, false) => Claim::IdleInvariant,
            };
            if claim == Claim::IdleInvariant && arriving.find(value).is_none() {
                excess = excess.saturating_sub(1);
            } else {
                candidates.push(Candidate { claim, next_use, value });
            }
        }
        candidates.sort_unstable_by_key(|candidate| (candidate.claim, candidate.next_use, candidate.value));
        let carried = candidates.partition_point(|candidate| candidate.claim == Claim::UsedParameter);
        let used = candidates.partition_point(|candidate| candidate.claim <= Claim::UsedInvariant);
        let fewest = carried.max(used.min(class.len() - WORKING_REGISTERS));
        candidates.truncate(candidates.len().saturating_sub(excess).max(fewest));
        candidates
    }

    /// Tells whether `value` is in its slot throughout a loop around `block`, and for a hot block makes it so.
    pub fn store_before_loop(&mut self, value: Value, block: Block) -> bool {
        let (flow, origin) = (&self.plan.flow, self.plan.graph.block_of(value));
        let mut outermost = None;
        for head in flow.loops_around(block).take_while(|&head| !flow.is_inside(origin, head)) {
            match self.starts[head.index()].find_dirty(value) {
                Some(register) => outermost = Some((head, register)),
                None => return true,
            }
        }
        match outermost {
            Some((head, register)) if !flow[block].is_cold => {
                self.starts[head.index()].dirty.remove(register);
                true
            }
            _ => false,
        }
    }

    /// Adds the moves of every jump, and gives out the slots.
    pub fn finish(mut self) -> Result<Allocation, Refusal> {
        let plan = self.plan;
        let mut moves = Vec::new();
        let mut jumps = Vec::new();
        // A jump inside a loop can add a store to the jump into it, so that one comes later.
        for &block in plan.flow.nested.iter().rev() {
            if let End::Jump(target, _) = plan.end(block) {
                let first = moves.len();
                self.moves_of_jump(block, target, &mut moves);
                jumps.push((block, first..moves.len()));
            }
        }
        let mut output = self.output;
        (output.slots, output.slot_count) = slots::assign(plan, self.liveness, &self.has_slot)?;
        let ends = output.moves.iter_mut().chain(&mut moves).flat_map(|Move { to, from }| [to, from]);
        for location in ends.chain(&mut output.inputs) {
            if let Location::Slot(value) = *location {
                *location = Location::Slot(output.slots[value as usize]);
            }
        }
        for (block, range) in jumps {
            let first = output.moves.len() as u32;
            sequence(&mut moves[range], |next| output.moves.push(next));
            output.steps[plan.span(block).end as usize].moves = first..output.moves.len() as u32;
        }
        Ok(output)
    }

    fn moves_of_jump(&mut self, block: Block, target: Block, moves: &mut Vec<Move>) {
        let plan = self.plan;
        let (end, start) = (self.ends[block.index()].expect("every block is walked"), self.starts[target.index()]);
        for register in end.dirty.iter() {
            let value = end.values[register.index()];
            if self.liveness.enters(target, value) && start.find_dirty(value).is_none() {
                let to = self.home(value);
                if !self.store_before_loop(value, block) {
                    moves.push(Move { to, from: Location::Register(register) });
                }
            }
        }
        for (register, value) in start.iter() {
            let is_there = end.occupied.has(register) && end.values[register.index()] == value;
            if !is_there && plan.graph.block_of(value) != target {
                moves.push(Move { to: Location::Register(register), from: self.locate(value, &end) });
            }
        }
        for (parameter, argument) in plan.passed(block) {
            moves.push(Move { to: self.locate(parameter, &start), from: self.locate(argument, &end) });
        }
    }

    fn locate(&mut self, value: Value, registers: &Registers) -> Location {
        registers.find(value).map_or_else(|| self.home(value), Location::Register)
    }
}
