//! Goes through the blocks and makes their code. An input may be anywhere, and a result in any input's register:
//! what the machine cannot do directly goes through the scratch registers.

use super::SAVE_AREA;
use super::assembler::{Assembler, Memory, Operand};
use super::calls::RareCall;
use super::exits::Exits;
use super::layout::{Layout, is_empty};
use super::link::{Code, Label, Link};
use super::registers::{FLOAT_SCRATCH, RAX, Register, SCRATCH, STACK};
use crate::Refusal;
use crate::allocate::{Allocation, Location, Move, Step};
use crate::graph::{Address, Block, End, Op, Value, Width};
use crate::operands::Role;
use crate::plan::{Plan, Position};
use crate::tables::Tables;

pub(super) struct Emitter<'p> {
    pub plan: &'p Plan<'p>,
    pub allocation: &'p Allocation,
    pub asm: Assembler,
    pub exits: Exits<'p>,
    pub rare_calls: Vec<RareCall>,
    pub position: Position,
    /// The bytes between the stack pointer and the caller's return address.
    pub frame_bytes: i32,
    /// How far `rsp` is below the stack pointer of the activation, as it is in a rare call.
    pub depth: i32,
    layout: &'p Layout,
    labels: Vec<Label>,
    switches: Vec<(Label, Vec<Label>)>,
}

pub(crate) fn emit(plan: &Plan, allocation: &Allocation) -> Result<(Code, Tables), Refusal> {
    let layout = Layout::new(plan, allocation);
    let mut asm = Assembler::new(plan.positions());
    let mut emitter = Emitter {
        plan,
        allocation,
        labels: plan.graph.bodies.iter().map(|_| asm.code.label()).collect(),
        asm,
        exits: Exits::new(plan, allocation),
        rare_calls: Vec::new(),
        position: 0,
        frame_bytes: frame_bytes(plan, allocation),
        depth: 0,
        layout: &layout,
        switches: Vec::new(),
    };
    emitter.asm.grow_stack(emitter.frame_bytes);
    for (index, &block) in layout.blocks.iter().enumerate() {
        emitter.block(block, layout.blocks.get(index + 1).copied());
    }
    emitter.emit_rare_calls();
    emitter.emit_exits();
    emitter.emit_switch_tables();
    let code = emitter.asm.finish();
    let tables = emitter.exits.finish(&code)?;
    Ok((code, tables))
}

/// Only a function that calls in line aligns the stack on entry.
fn frame_bytes(plan: &Plan, allocation: &Allocation) -> i32 {
    const { assert!(SAVE_AREA % 16 == 0) };
    let mut ops = plan.flow.order.iter().flat_map(|&block| plan.ops(block));
    let calls = ops.any(|(_, value)| matches!(plan.graph.ops[value.index()], Op::Call { .. }));
    8 * (allocation.slot_count | u32::from(calls)) as i32
}

impl<'p> Emitter<'p> {
    pub fn step(&self) -> &'p Step {
        &self.allocation.steps[self.position as usize]
    }

    /// Where the current operation finds `value`.
    pub fn location(&self, value: Value) -> Location {
        let index = self.plan.inputs(self.position).iter().position(|input| input.0 == value);
        self.allocation.inputs[self.plan.input_range(self.position).start + index.expect("the value is an input")]
    }

    pub fn operand(&self, value: Value) -> Operand {
        match self.plan.graph.ops[value.index()] {
            Op::Constant(bits) => Operand::Constant(bits),
            Op::Load(_, address) if self.plan.is_folded(value) => Operand::Memory(self.memory(address)),
            _ => self.operand_at(self.location(value)),
        }
    }

    pub fn operand_at(&self, location: Location) -> Operand {
        match location {
            Location::Register(register) => register.into(),
            Location::Slot(slot) => Operand::Memory(self.slot(slot)),
            Location::Constant(value) => Operand::Constant(self.plan.graph.constant(value).expect("it is a constant")),
        }
    }

    fn slot(&self, slot: u32) -> Memory {
        Memory::at(STACK, 8 * slot as i32 + self.depth)
    }

    /// The register that `value` was given for its `role` in an address.
    fn register(&self, value: Value, role: Role) -> Register {
        let index = self.plan.inputs(self.position).iter().position(|&input| input == (value, role));
        match index.map(|index| self.allocation.inputs[self.plan.input_range(self.position).start + index]) {
            Some(Location::Register(register)) => register,
            _ => unreachable!("the parts of an address are given registers"),
        }
    }

    pub fn memory(&self, address: Address) -> Memory {
        let Address { base, index, offset } = self.plan.graph.simplify(address);
        let index = index.map(|(index, scale)| (self.register(index, Role::Index), scale));
        Memory { base: self.register(base, Role::Base), index, offset }
    }

    /// It may change the flags.
    pub fn make_move(&mut self, Move { to, from }: Move) {
        match (to, self.operand_at(from)) {
            (Location::Register(to), Operand::Register(STACK)) => self.asm.load_address(to, self.slot(0)),
            (Location::Register(to), from) => self.asm.set(to, from),
            // The other scratch register may be breaking a cycle.
            (Location::Slot(slot), from) => self.asm.store(Width::Full, self.slot(slot), from, FLOAT_SCRATCH),
            (Location::Constant(_), _) => unreachable!("nothing is moved to a constant"),
        }
    }

    fn go_to(&mut self, position: Position) {
        self.position = position;
        self.allocation.moves_before(position).iter().for_each(|&next| self.make_move(next));
    }

    fn block(&mut self, block: Block, next: Option<Block>) {
        if self.layout.starts_inner_loop(block) {
            self.asm.code.open(Link::Align(Code::ALIGNMENT as u8));
        }
        self.asm.code.bind(self.labels[block.index()]);
        let span = self.plan.span(block);
        self.go_to(span.start);
        for (position, value) in self.plan.ops(block) {
            self.go_to(position);
            self.operation(value);
        }
        self.go_to(span.end);
        self.end(block, next);
    }

    fn operation(&mut self, value: Value) {
        let result = self.step().result;
        let to = result.unwrap_or(SCRATCH);
        match self.plan.graph.ops[value.index()] {
            Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer | Op::Argument(_) | Op::Parameter => {}
            Op::Keep(_) => {}
            Op::Binary(binary, left, right) => self.binary(binary, to, self.operand(left), self.operand(right)),
            Op::Checked(binary, left, right, _) => self.checked(binary, to, self.operand(left), self.operand(right)),
            Op::Unary(unary, operand) => self.unary(unary, to, self.operand(operand)),
            Op::Offset(address) => self.asm.load_address(to, self.memory(address)),
            Op::Load(width, address) => self.asm.load_narrow(width, to, Operand::Memory(self.memory(address))),
            Op::Store(width, address, stored) => {
                self.asm.store(width, self.memory(address), self.operand(stored), SCRATCH)
            }
            Op::Select(condition, then, otherwise) => {
                self.select(condition, to, self.operand(then), self.operand(otherwise))
            }
            Op::Guard(condition, _) => {
                let holds = self.test(condition);
                let exit = self.exit_label(self.position);
                self.asm.jump_if(holds.negated(), exit);
            }
            Op::Call { target, arguments, .. } => self.call(value, target, arguments),
            Op::Rarely { when, otherwise, .. } => self.rarely(when, otherwise),
            Op::Countdown { counter, amount, poll } => self.countdown(counter, amount, poll.is_some()),
        }
    }

    fn end(&mut self, block: Block, next: Option<Block>) {
        match self.plan.end(block) {
            End::Jump(target, _) => self.continue_in(target, next),
            End::Branch(condition, then, otherwise) => {
                let holds = self.test(condition);
                // The conditional jump goes to the block that cannot be fallen into, or else to the colder one.
                let prefers_then = match next {
                    Some(next) if next == self.layout.destination(then) => true,
                    Some(next) if next == self.layout.destination(otherwise) => false,
                    _ => self.plan.flow[otherwise].is_cold,
                };
                let (flag, taken, passed) =
                    if prefers_then { (holds.negated(), otherwise, then) } else { (holds, then, otherwise) };
                let label = self.label_of(taken);
                self.asm.jump_if(flag, label);
                self.continue_in(passed, next);
            }
            End::Switch(index, targets) => {
                let table = self.asm.code.label();
                self.asm.jump_through(table, self.register(index, Role::Index));
                let labels = targets.iter().map(|&target| self.label_of(target)).collect();
                self.switches.push((table, labels));
            }
            End::Return(value) => {
                self.asm.set(RAX, self.operand(value));
                self.asm.leave(self.frame_bytes);
            }
            End::Exit(_) => {
                let exit = self.exit_label(self.position);
                self.asm.jump(exit);
            }
        }
    }

    fn continue_in(&mut self, target: Block, next: Option<Block>) {
        if next != Some(self.layout.destination(target)) {
            let label = self.label_of(target);
            self.asm.jump(label);
        }
    }

    fn label_of(&mut self, block: Block) -> Label {
        let block = self.layout.destination(block);
        if matches!(self.plan.end(block), End::Exit(_)) && is_empty(self.plan, self.allocation, block) {
            return self.exit_label(self.plan.span(block).end);
        }
        self.labels[block.index()]
    }

    fn emit_switch_tables(&mut self) {
        for (table, labels) in std::mem::take(&mut self.switches) {
            self.asm.code.open(Link::Align(8));
            self.asm.code.bind(table);
            labels.into_iter().for_each(|label| self.asm.code.open(Link::Address(label)));
        }
    }
}
