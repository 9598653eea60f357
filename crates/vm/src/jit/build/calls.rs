//! Real calls: of compiled code, of methods in Rust, and of the interpreter's own slow paths.

use inlay_compiler::{Access, Insn, Operand, Reg, Spread};
use inlay_jit::{Op, Rep, Target, Test, Value as Node, Width};
use smallvec::{SmallVec, smallvec};

use super::Builder;
use super::emit::{at, helper, negated};
use super::facts::Changes;
use super::frames::Entering;
use super::objects::MOST_ITEMS;
use super::sends::{Call, Fallback};
use super::state::{Held, Inlined, Moment, Outer};
use crate::class::{Body, Leaf, Method};
use crate::code::{Arrangement, Flags, Frame};
use crate::jit::unit::{MACHINE_ARGUMENTS, Reason};
use crate::object::{Func, Gc, Header, KeywordList};
use crate::runtime::Forwarded;
use crate::value::{ARRAY, Raw};

pub(super) type Registers = SmallVec<[Held; 8]>;

impl<'a> Builder<'a> {
    /// What the window of `func` holds once `values` have been made its parameters, if they have an arrangement.
    pub(super) fn arrange(&mut self, func: Gc<Func>, values: &[Held], keywords: KeywordList) -> Option<Registers> {
        let (count, parameters) = (values.len() - 1, usize::from(func.parameters));
        let arrangement = Arrangement::of(&self.vm.keyword_lists, func, count, keywords)?;
        if arrangement == Arrangement::Forward {
            let description = self.held_constant(Forwarded { count, keywords }.pack());
            return Some(values.iter().copied().chain([values[0], description]).collect());
        }
        let absent = self.held_constant(Raw::ABSENT);
        let source = |register: usize| arrangement.source(register, count).map_or(absent, |source| values[source]);
        let mut registers: Registers = [values[0]].into_iter().chain((1..=parameters).map(source)).collect();
        if arrangement == Arrangement::Collect {
            let rest = values.get(parameters..).unwrap_or_default();
            registers[parameters] = (rest.len() <= MOST_ITEMS).then(|| self.new_array(rest, ARRAY))?;
        }
        Some(registers)
    }

    /// Inlines or calls Ruby code whose window is to hold `registers`.
    pub(super) fn enter(&mut self, entering: Entering, call: &Call<'_>, registers: &[Held]) -> Option<Held> {
        if self.should_inline(entering, call.window + registers.len()) {
            return self.inline(entering, call.window, registers);
        }
        let (func, method) =
            (self.constant(entering.func.value()), entering.method.map(|method| self.constant(method.value())));
        let below = registers.len() - 1 - usize::from(entering.func.parameters);
        registers[..below].iter().zip(call.window..).for_each(|(&held, register)| self.write_home(register, held));
        self.call_code(entering, call, func, method, below, &registers[below..])
    }

    /// Calls the machine code of `func`. Its frame starts `below` registers into the window.
    pub(super) fn call_code(
        &mut self,
        entering: Entering,
        call: &Call<'_>,
        func: Node,
        method: Option<Node>,
        below: usize,
        registers: &[Held],
    ) -> Option<Held> {
        let (base, depth) = (call.window + below, self.depth() + 1);
        let nodes: SmallVec<[Node; 8]> = registers.iter().map(|&held| self.tagged(held)).collect();
        (MACHINE_ARGUMENTS..nodes.len()).for_each(|index| self.write_home(base + index, Held::Word(nodes[index])));
        let flags = entering.flags & !(Flags::CONSTRUCTOR | Flags::DISCARD) | Flags::ENTRY | Flags::IS_AWAITED;
        self.write_frame(depth, base, Entering { flags, ..entering }, func, method);
        let entry = at(func, Func::MACHINE_ENTRY);
        let target = Target::Compiled { entry, frame_step: i32::from(depth) * size_of::<Frame>() as i32 };
        self.call_with_site(call, target, &nodes[..nodes.len().min(MACHINE_ARGUMENTS)])
    }

    fn note_ruby_call(&mut self) {
        self.calls_ruby = true;
        self.count_ticks(0);
    }

    /// Makes a call that may run any Ruby.
    fn call_with_site(&mut self, call: &Call<'_>, target: Target, arguments: &[Node]) -> Option<Held> {
        self.note_ruby_call();
        let (window, is_constructor) = (call.window, call.flags & Flags::CONSTRUCTOR != 0);
        let exit = match call.dst {
            Some(dst) if is_constructor => {
                self.now.set(window, call.receiver());
                let reason = Reason::Construction { dst, object: self.own_register(window) };
                self.site(&Moment::InConstructor { window }, reason)
            }
            dst => self.site(&Moment::InCall { window }, Reason::Call(dst)),
        };
        let result =
            self.push(Op::Call { target, arguments: self.graph.list(arguments), exit: Some(exit) }, Rep::Tagged);
        self.now.registers.truncate(window);
        self.change(Changes::CALL);
        Some(if is_constructor { self.now.resolve(call.receiver()) } else { Held::Word(result) })
    }

    /// Calls a helper with the VM, the innermost frame and `arguments`.
    pub(super) fn call_runtime(&mut self, call: &Call<'_>, function: usize, arguments: &[Node]) -> Option<Held> {
        let leading = [self.context(), self.frame_address(self.depth())];
        let all: SmallVec<[Node; 6]> = leading.into_iter().chain(arguments.iter().copied()).collect();
        let target = Target::C(self.word(function as i64));
        self.call_with_site(call, target, &all)
    }

    /// Puts the call's values in the stack, and gives the address of the first.
    pub(super) fn write_window(&mut self, window: usize, values: &[Held]) -> Node {
        values.iter().zip(window..).for_each(|(&held, register)| self.write_home(register, held));
        let base = self.home(window);
        self.offset(base)
    }

    pub(super) fn call_native(&mut self, call: &Call<'_>, method: Gc<Method>) -> Option<Held> {
        let (base, block) = (self.write_window(call.window, &call.values), self.tagged(call.block));
        let arguments = [self.constant(method.value()), base, self.word(call.count() as i64), block];
        let is_sampled = self.vm.sampler.is_some();
        let function = if is_sampled { helper!(call_native::<true>) } else { helper!(call_native::<false>) };
        self.call_runtime(call, function, &arguments)
    }

    /// A leaf changes nothing, so all that is known stays known. Where it declines, the interpreter makes the call.
    pub(super) fn call_leaf(&mut self, call: &Call<'_>, method: Gc<Method>, leaf: &Leaf) -> Option<Held> {
        let absent = self.constant(Raw::ABSENT);
        let mut arguments = vec![self.context(), absent, absent, absent];
        call.values.iter().zip(1..).for_each(|(&held, index)| arguments[index] = self.tagged(held));
        let mut function = leaf.frameless as usize;
        if self.vm.sampler.is_some() {
            function = helper!(call_sampled_leaf);
            arguments.extend([self.address_of(leaf), self.constant(method.value())]);
        }
        let (frame, running) = (self.frame_address(self.depth()), self.in_vm(&self.vm.stack.frame));
        self.store(Width::Full, running, frame);
        let exit = self.site(&Moment::Before(self.top().position), Reason::Leaf);
        let target = Target::C(self.word(function as i64));
        let result =
            self.push(Op::Call { target, arguments: self.graph.list(&arguments), exit: Some(exit) }, Rep::Tagged);
        arguments[1..].iter().for_each(|&argument| _ = self.push(Op::Keep(argument), Rep::Word));
        self.change(Changes::COLLECTION);
        Some(Held::Word(result))
    }

    /// Calls a known method of any kind, with any arguments.
    pub(super) fn invoke(&mut self, call: &Call<'_>, method: Gc<Method>) -> Option<Held> {
        let (base, block) = (self.write_window(call.window, &call.values), self.tagged(call.block));
        let counts = self.word(i64::from(call.keywords.0) << 32 | call.count() as i64);
        let arguments = [self.constant(method.value()), base, counts, block];
        self.call_runtime(call, helper!(invoke), &arguments)
    }

    /// Has the site look its method up and call it.
    pub(super) fn send_unknown(&mut self, call: &Call<'_>) -> Option<Held> {
        if call.is_as_written { self.send_with(helper!(send), call) } else { self.step_for(call) }
    }

    fn send_with(&mut self, function: usize, call: &Call<'_>) -> Option<Held> {
        // A protected method asks what `self` is.
        let this = self.get(Reg(0));
        self.tagged(this);
        let (base, block) = (self.write_window(call.window, &call.values), self.tagged(call.block));
        let arguments = [self.constant(self.top().plan.func.value()), self.address_of(call.site), base, block];
        self.call_runtime(call, function, &arguments)
    }

    /// A call whose receiver may be of any class. A method in Ruby that takes the arguments as they lie is called straight.
    pub(super) fn send_to_many(&mut self, call: &Call<'_>) -> Option<Held> {
        let func = self.top().plan.func;
        let leads_to_ruby = |layout: Header| {
            let found = self.vm.find_method_at(func, call.site, layout.class());
            found.is_some_and(
                |method| matches!(method.body.get(), Body::Ruby(callee) if callee.takes_as_they_lie(call.site)),
            )
        };
        if !call.is_as_written || !self.seen().is_overfull {
            return self.send_unknown(call);
        }
        let uncached = |this: &mut Self| this.send_with(helper!(send_uncached), call);
        if !self.seen().layouts().any(leads_to_ruby) {
            return uncached(self);
        }
        let arguments = [self.constant(func.value()), self.address_of(call.site), self.tagged(call.receiver())];
        let method = self.call_helper(helper!(find_target), &arguments);
        self.call_if_found(method, call, &call.values, &uncached)
    }

    /// The same for `send` with a name that the code cannot know.
    pub(super) fn send_any_name(&mut self, call: &Call<'_>, send: Gc<Method>, is_public: bool) -> Option<Held> {
        let mut values = call.values.clone();
        let name = values.remove(1);
        let (count, is_public) = (self.word(values.len() as i64 - 1), self.word(is_public.into()));
        let arguments = [self.tagged(call.receiver()), self.tagged(name), count, is_public];
        let method = self.call_helper(helper!(find_named), &arguments);
        self.call_if_found(method, call, &values, &|this| this.invoke(call, send))
    }

    /// Calls a method in Ruby that takes `values` as they lie, unless `method` is zero.
    fn call_if_found(
        &mut self,
        method: Node,
        call: &Call<'_>,
        values: &[Held],
        otherwise: Fallback<'_, 'a>,
    ) -> Option<Held> {
        let straight = |this: &mut Self, ()| {
            let (func, callee) = (this.request.func, this.load_value(at(method, Method::FUNC)));
            let entering = Entering { func, method: None, flags: Flags::METHOD, block: call.block, outer: Outer::None };
            this.call_code(entering, call, callee, Some(method), 0, values)
        };
        let is_found = |this: &mut Self, ()| negated(this.test_with(Test::Equal, method, 0));
        self.chain(&[()], &is_found, &straight, Some(otherwise), call.window)
    }

    /// Has the interpreter make the current instruction's call, and gives the result.
    pub(super) fn step_for(&mut self, call: &Call<'_>) -> Option<Held> {
        self.step()?;
        Some(call.dst.map_or(Held::Nothing, |dst| self.get(dst)))
    }

    pub(super) fn step_to_nothing(&mut self) -> Option<Held> {
        self.step().map(|()| Held::Nothing)
    }

    /// Has the interpreter run the current instruction, on its registers in the stack.
    pub(super) fn step(&mut self) -> Option<()> {
        let frame = self.top();
        let (code, mut window, mut results) = (frame.plan.func.code(), frame.top(), 0..0);
        let (insn, mut operands) =
            (&code.insns[frame.position], SmallVec::<[usize; 8]>::from_slice(&[frame.register(Reg(0))]));
        insn.for_each_operand(|_, operand| match operand {
            Operand::Registers { first, count, access } => {
                let registers = frame.register(first)..frame.register(first) + count;
                // A local keeps its value if the instruction raises.
                operands.extend(
                    registers.clone().filter(|register| access != Access::Write || frame.locals().contains(register)),
                );
                results = if access == Access::Read { results.clone() } else { registers };
            }
            Operand::Window { base, site } => {
                window = frame.register(base);
                operands.extend(window + 1..=window + code.sites[site.0 as usize].operands());
            }
            _ => {}
        });
        self.show_scope_to(insn);
        let mut unboxed = SmallVec::<[(usize, Held); 4]>::new();
        for register in operands {
            let held = self.now.get(register);
            if !matches!(held, Held::Nothing | Held::AtHome) && !self.top().keeps_at_home(register) {
                let word = Held::Word(self.tagged(held));
                self.write_home(register, word);
                // Filling in the frame may write this register again, and puts `nil` for what is not a word.
                if matches!(held, Held::Float(_) | Held::Block(_)) {
                    self.now.set(register, word);
                    unboxed.push((register, held));
                }
            }
        }
        self.note_ruby_call();
        self.call_step(&Moment::InStep { window, results: results.clone() });
        unboxed.into_iter().for_each(|(register, held)| self.now.set(register, held));
        self.now.registers.truncate(window);
        self.change(Changes::CALL);
        for register in results {
            self.now.set(register, Held::AtHome);
            self.read(register);
        }
        Some(())
    }

    fn call_step(&mut self, moment: &Moment) {
        let (&Inlined { plan, position, .. }, reason) = (self.top(), Reason::Call(None));
        let mut arguments: SmallVec<[Node; 4]> = smallvec![self.context(), self.frame_address(plan.depth)];
        // A lone frame with no clauses has nothing more to be filled in with, so the tables need not be read.
        let (function, exit) = if plan.depth == 0 && plan.func.code().handlers.is_empty() {
            let (exit, call) = self.call_exit(moment, reason);
            let flags = if plan.is_written { 0 } else { Flags::UNWRITTEN };
            arguments.extend([position as u64, call.as_flags() | flags].map(|word| self.word(word as i64)));
            (helper!(step_alone), exit)
        } else {
            (helper!(step), self.site(moment, reason))
        };
        let target = Target::C(self.word(function as i64));
        self.push(Op::Call { target, arguments: self.graph.list(&arguments), exit: Some(exit) }, Rep::Word);
    }

    /// Readies what an instruction may reach beside its operands: its frame, its method's block, and a `...`.
    fn show_scope_to(&mut self, insn: &Insn) {
        let home = self.home_depth();
        match (insn, home) {
            (Insn::MakeLambda { .. }, _) => self.need_written(self.depth()),
            (Insn::BlockToProc { .. }, Some(home)) => self.need_written(home),
            (Insn::Super { .. } | Insn::YieldSpread { .. }, Some(home)) => {
                if let Held::Block(creator) = self.frames[usize::from(home)].block {
                    self.literal_block(creator);
                }
            }
            _ => {}
        }
        let sites = &self.top().plan.func.code().sites;
        if let Some(home) =
            home.filter(|_| insn.site().is_some_and(|site| sites[site.0 as usize].spread == Spread::Forwarded))
        {
            let frame = &self.frames[usize::from(home)];
            (frame.window..frame.plan.base.into())
                .for_each(|register| self.write_home(register, self.now.get(register)));
        }
    }
}
