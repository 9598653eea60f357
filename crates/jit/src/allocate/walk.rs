//! The walk through one block, which keeps track of where the values are, and records it for each operation.

use super::forecast::{Forecast, Hint, NEVER};
use super::slots::MOST_SLOTS;
use super::{Allocation, Location, Move, Place, Registers, Step};
use crate::graph::{Block, End, Exit, Op, Rep, Value};
use crate::liveness::{Liveness, Moment};
use crate::operands::Role;
use crate::plan::{Plan, Position};
use crate::x64::registers::{REGISTER_COUNT, Register, RegisterSet, STACK, clobbers, pinned, result_register};

pub(super) struct Allocator<'p> {
    pub plan: &'p Plan<'p>,
    pub liveness: &'p Liveness,
    pub forecast: Forecast<'p>,
    pub output: Allocation,
    /// The registers at the start and at the end of each block that has been walked.
    pub starts: Vec<Registers>,
    pub ends: Vec<Option<Registers>>,
    /// The register that a parameter has, or is likely to get.
    pub chosen: Vec<Option<Register>>,
    pub has_slot: Vec<bool>,

    pub block: Block,
    pub position: Position,
    pub registers: Registers,
    pub register_of: Vec<Option<Register>>,
    /// The last use of each value that dies in this block.
    pub last_use: Vec<Moment>,
    /// The registers that the current operation reads.
    pub locked: RegisterSet,
    /// The registers that are wanted again at the head of the loop.
    pub reserved: RegisterSet,
    /// The tagged values that were live at `tagged_until`, if that is in this block.
    live_tagged: Vec<Value>,
    tagged_until: Option<Position>,
}

impl<'p> Allocator<'p> {
    pub fn new(plan: &'p Plan<'p>, liveness: &'p Liveness) -> Allocator<'p> {
        let (values, blocks) = (plan.graph.len(), plan.graph.bodies.len());
        let steps = vec![Step::default(); plan.positions()];
        Allocator {
            plan,
            liveness,
            forecast: Forecast::new(plan, liveness),
            output: Allocation {
                steps,
                inputs: Vec::with_capacity(plan.input_count()),
                moves: Vec::with_capacity(values / 2),
                places: Vec::with_capacity(values / 2),
                dirty: Vec::with_capacity(2 * values),
                ..Allocation::default()
            },
            starts: vec![Registers::EMPTY; blocks],
            ends: vec![None; blocks],
            chosen: vec![None; values],
            has_slot: vec![false; values],
            block: plan.graph.entry(),
            position: 0,
            registers: Registers::EMPTY,
            register_of: vec![None; values],
            last_use: vec![Moment::NEVER; values],
            locked: RegisterSet::NONE,
            reserved: RegisterSet::NONE,
            live_tagged: Vec::new(),
            tagged_until: None,
        }
    }

    pub fn walk(&mut self, block: Block) {
        let (plan, deaths) = (self.plan, self.liveness.deaths(block));
        deaths.iter().for_each(|&(value, moment)| self.last_use[value.index()] = moment);
        self.start(block);
        let mut rest = deaths;
        for (position, value) in plan.ops(block) {
            let dying;
            (dying, rest) = rest.split_at(rest.iter().take_while(|death| death.1 <= Moment::exiting(position)).count());
            self.step(position, |allocator| allocator.operation(value, dying));
        }
        self.step(plan.span(block).end, Self::end);
        self.ends[block.index()] = Some(self.registers);
        self.registers.iter().for_each(|(_, value)| self.register_of[value.index()] = None);
        deaths.iter().for_each(|&(value, _)| self.last_use[value.index()] = Moment::NEVER);
    }

    fn start(&mut self, block: Block) {
        (self.block, self.tagged_until) = (block, None);
        self.step(self.plan.span(block).start, |allocator| allocator.registers = allocator.choose_start());
        self.starts[block.index()] = self.registers;
        self.registers.iter().for_each(|(register, value)| self.register_of[value.index()] = Some(register));
        self.reserved =
            self.plan.flow[block].innermost.map(|head| self.starts[head.index()].occupied).unwrap_or_default();
        // An operand that dies is best where the result is to be.
        for (position, value) in self.plan.ops(block).rev() {
            if let Some(operand) = self.overwritten_operands(value)[0]
                && self.last_use[operand.index()] <= Moment::exiting(position)
                && self.forecast.hints[operand.index()] == Hint::None
            {
                self.forecast.hints[operand.index()] = self.forecast.hints[value.index()];
            }
        }
    }

    /// Runs `decide` at `position`, and files the moves that it makes.
    fn step(&mut self, position: Position, decide: impl FnOnce(&mut Self)) {
        (self.position, self.locked) = (position, RegisterSet::NONE);
        let first = self.output.moves.len() as u32;
        decide(self);
        self.output.steps[position as usize].moves = first..self.output.moves.len() as u32;
    }

    fn operation(&mut self, value: Value, dying: &[(Value, Moment)]) {
        let graph = self.plan.graph;
        let op = &graph.ops[value.index()];
        let is_call = matches!(op, Op::Call { .. });
        self.read_inputs(!is_call);
        let clobbered = clobbers(graph, op);
        self.vacate(clobbered);
        let is_used = self.plan.usage.is_used(value);
        let result = match op {
            Op::Call { .. } if is_used => Some(result_register(graph.rep(value))),
            _ if is_used || matches!(op, Op::Checked(..)) => Some(self.choose_result(value, dying)),
            _ => None,
        };
        if let Some(exit) = op.exit() {
            self.record_place(exit, op.may_write());
        }
        let step = &mut self.output.steps[self.position as usize];
        step.result = result;
        step.has_live_floats = !(self.registers.occupied & RegisterSet::FLOATS).is_empty();
        dying.iter().for_each(|&(dead, _)| self.release(dead));
        if is_used && let Some(register) = result {
            self.hold(register, value, true);
        }
    }

    fn end(&mut self) {
        self.read_inputs(true);
        if let End::Exit(exit) = self.plan.end(self.block) {
            self.record_place(exit, false);
        }
        if !self.plan.flow[self.block].is_cold {
            for (parameter, argument) in self.plan.passed(self.block) {
                if self.chosen[parameter.index()].is_none() && self.last_use[argument.index()] != Moment::NEVER {
                    self.chosen[parameter.index()] = self.hinted(parameter).or(self.register_of[argument.index()]);
                }
            }
        }
    }

    fn read_inputs(&mut self, may_load: bool) {
        let inputs = self.plan.inputs(self.position);
        for &(input, role) in inputs {
            if role != Role::Passive
                && let Some(register) = self.register_of[input.index()]
            {
                self.locked.add(register);
            }
        }
        for &(input, role) in inputs {
            let location = self.read(input, role, may_load);
            if let Location::Register(register) = location {
                self.locked.add(register);
            }
            self.output.inputs.push(location);
        }
    }

    fn read(&mut self, value: Value, role: Role, may_load: bool) -> Location {
        if let Some(register) = self.register_of[value.index()] {
            return Location::Register(register);
        }
        let from = self.home(value);
        let is_fixed = self.plan.graph.is_fixed(value);
        let register = match (role, from) {
            (Role::Base, Location::Register(_)) => None,
            (Role::Index, Location::Register(register)) if register != STACK => None,
            (Role::Base | Role::Index, _) => Some(self.take_register(value, RegisterSet::WORDS - self.locked)),
            (Role::Operand, Location::Slot(_)) if may_load => self.register_worth_loading(value),
            _ => None,
        };
        let Some(register) = register else { return from };
        self.output.moves.push(Move { to: Location::Register(register), from });
        if !is_fixed {
            self.hold(register, value, false);
        }
        Location::Register(register)
    }

    /// Where `value` is when it has been given no register.
    pub fn home(&mut self, value: Value) -> Location {
        if self.plan.graph.is_fixed(value) {
            return pinned(&self.plan.graph.ops[value.index()]).map_or(Location::Constant(value), Location::Register);
        }
        self.has_slot[value.index()] = true;
        Location::Slot(value.0)
    }

    /// Takes the values that outlive the reading of the inputs out of the `clobbered` registers.
    fn vacate(&mut self, clobbered: RegisterSet) {
        for register in (clobbered & self.registers.occupied).iter() {
            let value = self.registers.values[register.index()];
            if self.last_use[value.index()] <= Moment::reading(self.position) {
                self.release(value);
                continue;
            }
            let class = RegisterSet::for_rep(self.plan.graph.rep(value));
            let free = class - clobbered - self.registers.occupied - self.locked;
            match self.pick(value, free).filter(|_| self.next_use(value) != NEVER) {
                Some(refuge) => {
                    let is_dirty = self.registers.dirty.has(register);
                    self.output.moves.push(Move { to: Location::Register(refuge), from: Location::Register(register) });
                    self.release(value);
                    self.hold(refuge, value, is_dirty);
                }
                None => self.evict(register),
            }
        }
    }

    pub fn evict(&mut self, register: Register) {
        let value = self.registers.values[register.index()];
        let home = self.home(value);
        if self.registers.dirty.has(register) && !self.store_before_loop(value, self.block) {
            self.output.moves.push(Move { to: home, from: Location::Register(register) });
        }
        self.release(value);
    }

    fn hold(&mut self, register: Register, value: Value, is_dirty: bool) {
        self.registers.put(register, value, is_dirty);
        self.register_of[value.index()] = Some(register);
    }

    fn release(&mut self, value: Value) {
        if let Some(register) = self.register_of[value.index()].take() {
            self.registers.clear(register);
        }
    }

    fn record_place(&mut self, exit: Exit, is_site: bool) {
        let (first_dirty, first_tagged) = (self.output.dirty.len() as u32, self.output.tagged.len() as u32);
        let registers = &self.registers;
        self.output.dirty.extend(registers.dirty.iter().map(|register| (registers.values[register.index()], register)));
        if is_site {
            self.update_live_tagged();
            self.output.tagged.extend(&self.live_tagged);
        }
        self.output.steps[self.position as usize].place = Some(self.output.places.len() as u32);
        let (dirty, tagged) =
            (first_dirty..self.output.dirty.len() as u32, first_tagged..self.output.tagged.len() as u32);
        self.output.places.push(Place { exit, dirty, tagged });
    }

    fn update_live_tagged(&mut self) {
        let (plan, block) = (self.plan, self.block);
        let is_tagged = |value: &Value| plan.graph.rep(*value) == Rep::Tagged && plan.usage.is_used(*value);
        let since = self.tagged_until.replace(self.position).unwrap_or_else(|| {
            self.live_tagged.clear();
            self.live_tagged.extend(self.liveness.entering(block).chain(plan.parameters(block)).filter(is_tagged));
            if block == plan.graph.entry() {
                self.live_tagged.extend(super::edges::arguments(plan).map(|argument| argument.0).filter(is_tagged));
            }
            plan.span(block).start + 1
        });
        self.live_tagged.extend((since..self.position).map(|position| plan.op_at(position)).filter(is_tagged));
        self.live_tagged.retain(|value| self.last_use[value.index()] >= Moment::exiting(self.position));
        // With more than this the frame will be refused, and until then they would cost memory at every site.
        self.live_tagged.truncate(MOST_SLOTS + REGISTER_COUNT);
    }
}
