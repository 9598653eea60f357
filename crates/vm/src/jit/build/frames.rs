//! The frames of a unit: its own, with the ways in, and those that it inlines, with their registers.

use inlay_compiler::{HandlerKind, Reg};
use inlay_jit::{Address, End, Op, Rep, Test, Value as Node, Width};

use super::emit::{at, fails, helper, holds};
use super::facts::{Changes, Key, Topic, Type};
use super::lessons::{Lessons, PathId};
use super::state::{Held, Inlined, Moment, Outer, State};
use super::{Analysis, Builder, Request};
use crate::class::Method;
use crate::code::{Flags, Frame, UNIT_REGISTERS, Unwinding};
use crate::jit::unit::{FramePlan, MACHINE_ARGUMENTS, Reason, Start};
use crate::object::{Func, Gc};
use crate::value::{BASIC_OBJECT, Raw};

/// A frame that is about to be inlined or called.
#[derive(Clone, Copy)]
pub(super) struct Entering {
    pub func: Gc<Func>,
    pub method: Option<Gc<Method>>,
    pub flags: u64,
    pub block: Held,
    pub outer: Outer,
}

impl Builder<'_> {
    pub(super) fn top(&self) -> &Inlined {
        self.frames.last().expect("a unit has a frame")
    }

    pub(super) fn top_mut(&mut self) -> &mut Inlined {
        self.frames.last_mut().expect("a unit has a frame")
    }

    pub(super) fn depth(&self) -> u8 {
        self.top().plan.depth
    }

    pub(super) fn frame_field(&mut self, depth: u8, field: usize) -> Address {
        at(self.graph.floating(Op::Frame, Rep::Word), usize::from(depth) * size_of::<Frame>() + field)
    }

    pub(super) fn frame_address(&mut self, depth: u8) -> Node {
        let address = self.frame_field(depth, 0);
        self.offset(address)
    }

    /// A word of a frame or an environment that changes only in calls.
    pub(super) fn scope_word(&mut self, scope: Node, field: usize) -> Node {
        self.remember(Key::with(Topic::ScopeWord, scope, field as u32), |this| this.load(Width::Full, at(scope, field)))
    }

    /// The place of a register in the stack.
    pub(super) fn home(&mut self, register: usize) -> Address {
        let frame = self.frame_address(0);
        at(self.scope_word(frame, Frame::VARS), 8 * register)
    }

    pub(super) fn write_home(&mut self, register: usize, held: Held) {
        let node = self.tagged(held);
        let place = self.home(register);
        self.store(Width::Full, place, node);
    }

    pub(super) fn read(&mut self, register: usize) -> Held {
        if self.now.get(register) == Held::AtHome {
            let place = self.home(register);
            let node = self.load_value(place);
            let held = self.typed(node, Type::ANY);
            self.now.set(register, held);
        }
        match self.now.get(register) {
            Held::Nothing => self.held_constant(Raw::NIL),
            held => held,
        }
    }

    /// Assigns a register of the frame at `depth`.
    pub(super) fn write(&mut self, depth: u8, register: usize, held: Held) {
        let frame = &self.frames[usize::from(depth)];
        if frame.keeps_at_home(register) {
            // A block that is known only by its address may be one of this frame's.
            let variables = Changes::bit((register - usize::from(frame.plan.base)) as u32);
            self.write_home(register, held);
            self.change(Changes { variables, ..Changes::NONE });
        }
        self.now.set(register, held);
    }

    pub(super) fn get(&mut self, register: Reg) -> Held {
        self.read(self.top().register(register))
    }

    pub(super) fn set(&mut self, register: Reg, held: Held) {
        self.write(self.depth(), self.top().register(register), held);
    }

    pub(super) fn forget_written_locals(&mut self) {
        for frame in self.frames.iter().filter(|frame| frame.plan.is_written) {
            frame.locals().for_each(|register| self.now.set(register, Held::AtHome));
        }
    }

    /// Has the frame at `depth` written from its start, with all that can be reached from it.
    pub(super) fn need_written(&mut self, depth: u8) {
        let Inlined { path, outer, block, plan, .. } = self.frames[usize::from(depth)];
        if plan.is_written {
            return;
        }
        self.lessons.write(path);
        if let (Outer::Inlined(below), _) | (_, Held::Block(below)) = (outer, block) {
            self.need_written(below);
        }
    }

    fn push_frame(&mut self, entering: Entering, path: PathId, window: usize, base: usize) {
        let Entering { func, method, flags, block, outer } = entering;
        let is_written = self.lessons.is_written(path) || func.is_captured.get() || func.code().last_match.is_some();
        let plan = FramePlan {
            func,
            method,
            flags: flags | Flags::INLINED,
            base: base as u16,
            depth: self.frames.len() as u8,
            is_written,
        };
        self.tables.objects.extend(method.map(Gc::object).into_iter().chain([func.object()]));
        self.tables.frames.push(plan);
        let Analysis { liveness, loop_ends } = self.analysis(func);
        let (edges, loops, returns, breaks, resumes, last_snapshot) = Default::default();
        let (number, position, moment) = (self.tables.frames.len() as u16 - 1, 0, Moment::Before(0));
        self.frames.push(Inlined {
            plan,
            number,
            path,
            liveness,
            loop_ends,
            position,
            block,
            outer,
            window,
            moment,
            edges,
            loops,
            returns,
            breaks,
            resumes,
            last_snapshot,
        });
    }

    pub(super) fn build_unit(&mut self) {
        let Request { func, start, .. } = self.request;
        let is_block = matches!(func.code().kind, inlay_compiler::CodeKind::Block | inlay_compiler::CodeKind::Eval);
        let outer = if is_block { Outer::OfRoot } else { Outer::None };
        let checked = usize::from(func.registers) + UNIT_REGISTERS;
        self.push_frame(Entering { func, method: None, flags: 0, block: Held::AtHome, outer }, Lessons::ROOT, 0, 0);
        let is_entered = match start {
            Start::Call => self.begin_call(checked),
            Start::Loop { head, .. } => self.begin_in_loop(head as usize, checked),
        };
        if is_entered.is_some() {
            self.build_range(0..func.code().insns.len(), false);
        }
        self.lessons.settle_entry(self.calls_ruby, !self.tables.calls.is_empty());
    }

    fn begin_call(&mut self, registers: usize) -> Option<()> {
        let func = self.request.func;
        let is_optional = func.plain_arity == Func::NOT_PLAIN;
        for register in 0..=usize::from(func.parameters) {
            let node = match register {
                0..MACHINE_ARGUMENTS => self.graph.floating(Op::Argument(register as u8), Rep::Tagged),
                _ => {
                    let place = self.home(register);
                    self.load_value(place)
                }
            };
            let held = self.typed(node, if is_optional && register > 0 { Type::ANY } else { Type::VALUE });
            self.now.set(register, held);
        }
        self.now.ticks = 1;
        if self.top().plan.is_written {
            self.write_parameters();
        }
        self.check_room(registers, 0)?;
        if !self.lessons.is_without_ruby_calls {
            self.poll(0);
        }
        Some(())
    }

    fn begin_in_loop(&mut self, head: usize, registers: usize) -> Option<()> {
        let count = usize::from(self.request.func.registers);
        self.top_mut().position = head;
        self.now.registers = vec![Held::AtHome; count];
        self.check_room(registers, head)?;
        for register in 0..count {
            if !self.top().liveness.is_live(head, register) && !self.top().keeps_at_home(register) {
                self.now.set(register, Held::Nothing);
            } else if !self.top().keeps_at_home(register) {
                self.read(register);
            }
        }
        self.wait_at(head);
        Some(())
    }

    /// Leaves at once unless the stacks have room for all the unit's frames, and for those of a callee that has no calls.
    fn check_room(&mut self, registers: usize, position: usize) -> Option<()> {
        let stack = &self.vm.stack;
        let exit = self.exit_before(position, Reason::NoRoom);
        let (top, ready) = (self.home(registers), self.in_vm(&stack.ready));
        let (top, ready) = (self.offset(top), self.load(Width::Full, ready));
        self.guard_with(fails(Test::Below, ready, top), |_| exit)?;
        let (frame, pointer) = (self.frame_address(0), self.graph.floating(Op::StackPointer, Rep::Word));
        if !self.lessons.is_without_ruby_calls {
            let limit = self.in_vm(&stack.last_compiled_frame);
            let limit = self.load(Width::Full, limit);
            self.guard_with(holds(Test::Below, frame, limit), |_| exit)?;
            let limit = self.in_vm(&stack.compiled_native_limit);
            let limit = self.load(Width::Full, limit);
            self.guard_with(holds(Test::Below, limit, pointer), |_| exit)?;
        }
        if !self.lessons.is_without_sites {
            self.store(Width::Full, at(frame, Frame::ACTIVATION), pointer);
        }
        Some(())
    }

    /// Puts `self` and the parameters of a written frame in the stack, and marks it as begun.
    fn write_parameters(&mut self) {
        let (frame, depth) = (self.top(), self.depth());
        let parameters = frame.window..=frame.register(Reg(frame.plan.func.parameters));
        parameters.for_each(|register| self.write_home(register, self.now.get(register)));
        let place = self.frame_field(depth, Frame::PC);
        self.store_bits(place, 0);
        self.change(Changes { variables: !0, ..Changes::NONE });
    }

    /// Writes all of the frame at `depth` that says what it runs as.
    pub(super) fn write_frame(&mut self, depth: u8, base: usize, entering: Entering, func: Node, method: Option<Node>) {
        let vars = self.home(base);
        let vars = self.offset(vars);
        let context = match entering.outer {
            Outer::Inlined(outer) => {
                self.need_written(outer);
                (Frame::OUTER, self.frame_address(outer))
            }
            Outer::Scope(scope) => (Frame::OUTER, scope),
            Outer::None | Outer::OfRoot => (Frame::BLOCK, self.tagged(entering.block)),
        };
        let header = self.word(entering.flags as i64);
        let fields = [(Frame::HEADER, header), (Frame::VARS, vars), (Frame::FUNC, func), context];
        for (field, node) in fields.into_iter().chain(method.map(|method| (Frame::METHOD, method))) {
            let place = self.frame_field(depth, field);
            self.store(Width::Full, place, node);
        }
    }

    /// Builds a callee in place, and gives its result. `registers` are what its window holds on entry.
    pub(super) fn inline(&mut self, entering: Entering, window: usize, registers: &[Held]) -> Option<Held> {
        let (caller, func) = (self.top(), entering.func);
        let path = self.lessons.path(caller.path, caller.position, func);
        let moment = Moment::InCall { window };
        self.frames[self.frames.len() - 1].prune(&mut self.now, &moment);
        self.top_mut().moment = moment;
        self.now.registers.resize(window, Held::Nothing);
        self.now.registers.extend_from_slice(registers);
        let base = window + registers.len() - 1 - usize::from(func.parameters);
        self.push_frame(entering, path, window, base);
        if self.top().plan.is_written {
            let (code, method) =
                (self.constant(func.value()), entering.method.map(|method| self.constant(method.value())));
            self.write_frame(self.depth(), base, Entering { flags: self.top().plan.flags, ..entering }, code, method);
            self.write_parameters();
        }
        self.now.ticks += 1;
        let before = (self.instruction_count, self.allowance);
        self.build_range(0..func.code().insns.len(), false);
        self.allowance = before.1 - (self.instruction_count - before.0) as isize;
        let frame = self.frames.pop()?;
        self.merge(frame.returns)?;
        self.now.retry = None;
        Some(self.now.get(window))
    }

    /// Does what must be done as the innermost frame ends.
    fn end_frame(&mut self) {
        if self.top().plan.is_written {
            let frame = self.frame_address(self.depth());
            let is_escaped = self.has_flag(frame, Flags::ESCAPED);
            self.rarely(is_escaped, helper!(close), &[frame], None);
        }
    }

    /// Returns `result` from the innermost frame.
    pub(super) fn return_value(&mut self, result: Held) -> Option<()> {
        self.end_frame();
        let FramePlan { depth, flags, .. } = self.top().plan;
        if depth == 0 {
            let result = self.tagged(result);
            self.count_ticks(0);
            return self.end(End::Return(result));
        }
        let result = if flags & Flags::CONSTRUCTOR != 0 { self.get(Reg(0)) } else { result };
        let state = self.take_with(self.top().window, result);
        self.top_mut().returns.push(state);
        None
    }

    /// Sets the current path aside with a result in the register `window`, and nothing above that.
    pub(super) fn take_with(&mut self, window: usize, result: Held) -> State {
        let mut state = self.take();
        state.registers.resize(window, Held::Nothing);
        state.registers.push(result);
        state
    }

    /// Leaves the frames above the one at `target`, running their `ensure` clauses. A `return` then leaves that one
    /// too, and a `break` ends the call that it is making.
    pub(super) fn unwind_to(&mut self, target: u8, is_return: bool, result: Held) -> Option<()> {
        let mut left = Vec::new();
        let outcome = self.unwind_frames(target, is_return, result, &mut left);
        self.frames.extend(left.into_iter().rev());
        outcome
    }

    fn unwind_frames(&mut self, target: u8, is_return: bool, mut result: Held, left: &mut Vec<Inlined>) -> Option<()> {
        while self.depth() > target || is_return {
            let (position, moment) = (self.top().position, self.top().moment.clone());
            let covers = |clause: &&inlay_compiler::Handler| (clause.start..clause.end).contains(&(position as u32));
            let clauses = self.top().plan.func.code().handlers.iter().filter(covers);
            for clause in clauses.filter(|clause| clause.kind == HandlerKind::Ensure) {
                result = Held::Word(self.tagged(result));
                let link = self.packed_jump(target, is_return, result);
                let outcome = self.run_clause(clause.link, link, clause.target as usize);
                self.top_mut().moment = moment.clone();
                outcome?;
            }
            if self.depth() == target {
                return self.return_value(result);
            }
            self.end_frame();
            self.now.registers.truncate(self.top().window);
            left.extend(self.frames.pop());
        }
        let Moment::InCall { window } = self.top().moment else { unreachable!("a frame below another is in a call") };
        let state = self.take_with(window, result);
        self.top_mut().breaks.push(state);
        None
    }

    /// What the link of an `ensure` clause holds for such a jump, in case the interpreter has to finish it.
    fn packed_jump(&mut self, target: u8, is_return: bool, result: Held) -> Held {
        let frame = self.frame_address(target);
        let kind = self.held_constant(if is_return { Unwinding::PACKED_RETURN } else { Unwinding::PACKED_BREAK });
        let fields = [kind, self.tag(frame), result];
        self.new_array(&fields, BASIC_OBJECT)
    }
}
