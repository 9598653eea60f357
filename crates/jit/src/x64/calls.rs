//! Calls: those in line, and the rare ones, which save every register and stand after the blocks.

use smallvec::SmallVec;

use super::SAVE_AREA;
use super::assembler::{Arithmetic, Flag, Memory, Operand};
use super::emit::Emitter;
use super::exits::Return;
use super::link::Label;
use super::registers::{ARGUMENTS, FRAME, R10, RAX, Register, SCRATCH, STACK, XMM0, argument_registers};
use super::stubs::Stub;
use crate::allocate::{Location, Move, sequence};
use crate::graph::{Address, Condition, Op, Rep, Target, Value, Width};
use crate::plan::Position;

type Moves = SmallVec<[Move; 10]>;

pub(super) struct RareCall {
    position: Position,
    start: Label,
    back: Label,
}

impl Emitter<'_> {
    pub fn call(&mut self, value: Value, target: Target, arguments: &[Value]) {
        let mut moves = self.argument_moves(arguments);
        let (callee, frame_step) = match target {
            Target::C(function) => match self.plan.graph.constant(function) {
                Some(address) => (Operand::Constant(address), 0),
                None => (self.keep_for_call(function, RAX, &mut moves).into(), 0),
            },
            Target::Compiled { entry, frame_step } => (Operand::Memory(self.entry(entry, &mut moves)), frame_step),
        };
        sequence(&mut moves, |next| self.make_move(next));
        let callee =
            if callee.reads(FRAME) && frame_step != 0 { self.asm.in_register(callee, RAX).into() } else { callee };
        self.asm.add_immediate(FRAME, frame_step);
        self.asm.call(callee);
        let exit = self.step().place.map(|_| self.site_label(Return::InLine { frame_step }));
        self.asm.add_immediate(FRAME, -frame_step);
        if let Some(exit) = exit.filter(|_| self.plan.graph.rep(value) != Rep::Float) {
            self.asm.test(RAX, RAX.into());
            self.asm.jump_if(Flag::ZERO, exit);
        }
    }

    fn argument_moves(&self, arguments: &[Value]) -> Moves {
        let pairs = argument_registers(self.plan.graph, arguments);
        pairs.map(|(value, register)| Move { to: Location::Register(register), from: self.location(value) }).collect()
    }

    /// A register that holds `value` once the arguments are in place, which is `spare` if there is no other.
    fn keep_for_call(&self, value: Value, spare: Register, moves: &mut Moves) -> Register {
        match self.location(value) {
            Location::Register(register)
                if !ARGUMENTS.contains(&register) && ![RAX, R10, STACK].contains(&register) =>
            {
                register
            }
            from => {
                moves.push(Move { to: Location::Register(spare), from });
                spare
            }
        }
    }

    fn entry(&self, address: Address, moves: &mut Moves) -> Memory {
        let Address { base, index, offset } = self.plan.graph.simplify(address);
        let index = index.map(|(index, scale)| (self.keep_for_call(index, R10, moves), scale));
        Memory { base: self.keep_for_call(base, RAX, moves), index, offset }
    }

    pub fn rarely(&mut self, when: Condition, otherwise: Option<Value>) {
        let holds = self.test(when);
        let back = self.call_rarely_if(holds);
        if let (Some(to), Some(otherwise)) = (self.step().result, otherwise) {
            self.asm.set(to, self.operand(otherwise));
        }
        self.asm.code.bind(back);
    }

    pub fn countdown(&mut self, counter: Address, amount: i32, polls: bool) {
        let counter = Operand::Memory(self.memory(counter));
        self.asm.arithmetic(Arithmetic::Sub, Width::Half, counter, Operand::Constant(amount as u64));
        if polls {
            let back = self.call_rarely_if(Flag::NEGATIVE);
            self.asm.code.bind(back);
        }
    }

    /// Gives the label at which the call comes back.
    fn call_rarely_if(&mut self, flag: Flag) -> Label {
        let (start, back) = (self.asm.code.label(), self.asm.code.label());
        self.asm.jump_if(flag, start);
        self.rare_calls.push(RareCall { position: self.position, start, back });
        back
    }

    pub fn emit_rare_calls(&mut self) {
        for RareCall { position, start, back } in std::mem::take(&mut self.rare_calls) {
            self.position = position;
            self.asm.code.bind(start);
            self.rare_call(self.plan.op_at(position));
            self.asm.jump(back);
        }
    }

    fn rare_call(&mut self, value: Value) {
        let step = self.step();
        let (save, restore) = if step.has_live_floats {
            (Stub::SaveAll, Stub::RestoreAll)
        } else {
            (Stub::SaveWords, Stub::RestoreWords)
        };
        let padding = (self.frame_bytes + 8) % 16;
        let is_poll = matches!(self.plan.graph.op(value), Op::Countdown { .. });
        self.asm.call_stub(if is_poll { Stub::SaveForPoll } else { save });
        self.asm.grow_stack(padding);
        self.depth = SAVE_AREA + padding;
        let function = self.pass_rare_arguments(value);
        self.depth = 0;
        self.asm.call(Operand::Constant(function as u64));
        let exit = step.place.map(|_| self.site_label(Return::Rare { padding, restore }));
        self.asm.add_immediate(STACK, padding);
        let gives_float = self.plan.graph.rep(value) == Rep::Float;
        if gives_float {
            self.asm.load(RAX, XMM0.into());
        }
        self.asm.call_stub(restore);
        if !gives_float && let Some(exit) = exit {
            self.asm.jump_if(Flag::ZERO, exit);
        }
        if let Some(to) = step.result {
            self.asm.load(to, SCRATCH.into());
        }
    }

    /// Gives the function to call.
    fn pass_rare_arguments(&mut self, value: Value) -> usize {
        match self.plan.graph.op(value) {
            Op::Rarely { function, arguments, .. } => {
                sequence(&mut self.argument_moves(arguments), |next| self.make_move(next));
                function
            }
            Op::Countdown { poll: Some(poll), .. } => {
                self.asm.set(ARGUMENTS[3], Operand::Constant(poll.argument.into()));
                poll.function
            }
            _ => unreachable!("no other operation calls rarely"),
        }
    }
}
