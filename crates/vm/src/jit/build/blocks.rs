//! Blocks: passing a literal one, `yield` and `Proc#call`, the variables that a block shares, and jumps out of one.

use inlay_compiler::{CodeKind, Insn, Reg};
use inlay_jit::{Address, Binary, Condition, Rep, Test, Value as Node, Width};

use super::Builder;
use super::calls::Registers;
use super::emit::{Seldom, at, helper, holds, negated};
use super::facts::{Changes, Fact, Key, Topic, Type};
use super::frames::Entering;
use super::sends::{Call, Fallback};
use super::state::{Held, Inlined, Outer};
use crate::class::Method;
use crate::code::{BlockTarget, Flags, Frame, Kinds, ProcBody, Sight};
use crate::jit::unit::{Reason, Start};
use crate::object::{Func, Gc, Header, KeywordList, Kind};
use crate::value::{ARRAY, BLOCK_TAG, PROC, Raw};

/// A scope that code reaches: an inlined frame, or one that is known only by its address.
#[derive(Clone, Copy)]
enum Reached {
    Inlined(u8),
    Scope(Node),
}

impl<'a> Builder<'a> {
    /// The block that the frame at `depth` is passing, or is about to.
    pub(super) fn literal_func(&self, depth: u8) -> Option<Gc<Func>> {
        let frame = &self.frames[usize::from(depth)];
        let insns = &frame.plan.func.code().insns;
        [frame.position.checked_sub(1)?, frame.position].into_iter().find_map(|position| match insns[position] {
            Insn::MakeBlock { child, .. } => frame.plan.func.known_block(child),
            _ => None,
        })
    }

    /// A literal block as other code can call it.
    pub(super) fn literal_block(&mut self, depth: u8) -> Node {
        self.need_written(depth);
        let func = self.literal_func(depth).map_or(Raw::NIL, Gc::value);
        let (func, place) = (self.constant(func), self.frame_field(depth, Frame::LITERAL));
        self.store(Width::Full, place, func);
        let frame = self.frame_address(depth);
        let shifted = self.binary_with(Binary::ShiftLeft, frame, 8);
        let node = self.binary_with(Binary::Or, shifted, BLOCK_TAG.into());
        self.typed(node, Type::MARKER);
        node
    }

    /// The scope around `scope`, which is a block's.
    fn outward(&mut self, scope: Reached) -> Reached {
        let address = match scope {
            Reached::Inlined(depth) => match self.frames[usize::from(depth)].outer {
                Outer::Inlined(outer) => return Reached::Inlined(outer),
                Outer::Scope(outer) => return Reached::Scope(outer),
                Outer::OfRoot | Outer::None => self.frame_address(0),
            },
            Reached::Scope(address) => address,
        };
        Reached::Scope(self.scope_word(address, Frame::OUTER))
    }

    /// The depth of the method or body that the innermost frame is in, if that is one of the unit's frames.
    pub(super) fn home_depth(&self) -> Option<u8> {
        let mut frame = self.top();
        loop {
            match frame.outer {
                Outer::None => return Some(frame.plan.depth),
                Outer::Inlined(outer) => frame = &self.frames[usize::from(outer)],
                Outer::Scope(_) | Outer::OfRoot => return None,
            }
        }
    }

    /// The block of the method that the innermost frame is in.
    pub(super) fn home_block(&mut self) -> Held {
        let mut scope = Reached::Inlined(self.depth());
        while let Reached::Inlined(depth) = scope {
            match self.frames[usize::from(depth)] {
                Inlined { outer: Outer::None, block: Held::AtHome, .. } => return self.block_in_frame(depth),
                Inlined { outer: Outer::None, block, .. } => return block,
                _ => scope = self.outward(scope),
            }
        }
        let Reached::Scope(scope) = scope else { unreachable!("the loop has ended") };
        let key = Key::with(Topic::ScopeWord, scope, u32::MAX);
        let node = self.remember(key, |this| this.call_plain(helper!(home_block), &[scope], Rep::Tagged));
        self.typed(node, Type::ANY)
    }

    fn block_in_frame(&mut self, depth: u8) -> Held {
        let frame = self.frame_address(depth);
        let key = Key::with(Topic::ScopeWord, frame, Frame::BLOCK as u32);
        let node = self.remember(key, |this| this.load_value(at(frame, Frame::BLOCK)));
        self.typed(node, Type::ANY)
    }

    /// The method's block as it is passed on. One that has become a Proc must stay that very Proc.
    pub(super) fn block_to_forward(&mut self) -> Held {
        let may_change = |frame: &Inlined| frame.plan.is_written && frame.plan.func.is_captured.get();
        let converts = |frame: &Inlined| frame.plan.is_written && frame.plan.func.converts_its_block();
        match self.home_depth().map(|home| &self.frames[usize::from(home)]) {
            Some(home) if may_change(home) || converts(home) => self.block_in_frame(home.plan.depth),
            _ => self.home_block(),
        }
    }

    fn enclosing(&mut self, depth: u16) -> Reached {
        (0..depth).fold(Reached::Inlined(self.depth()), |scope, _| self.outward(scope))
    }

    fn variable_place(&mut self, scope: Node, local: Reg) -> (Key, Address) {
        let place = at(self.scope_word(scope, Frame::VARS), 8 * usize::from(local.0));
        (Key::with(Topic::Variable, scope, local.0.into()), place)
    }

    fn variable(&mut self, scope: Node, local: Reg) -> Held {
        let (key, place) = self.variable_place(scope, local);
        Held::Word(self.remember(key, |this| this.load_value(place)))
    }

    pub(super) fn get_outer(&mut self, depth: u16, local: Reg) -> Held {
        match self.enclosing(depth) {
            Reached::Inlined(depth) => self.read(self.frames[usize::from(depth)].register(local)),
            Reached::Scope(scope) => self.variable(scope, local),
        }
    }

    pub(super) fn set_outer(&mut self, depth: u16, local: Reg, held: Held) {
        let scope = match self.enclosing(depth) {
            Reached::Inlined(depth) => return self.write(depth, self.frames[usize::from(depth)].register(local), held),
            Reached::Scope(scope) => scope,
        };
        let (value, (key, place)) = (self.tagged(held), self.variable_place(scope, local));
        self.store(Width::Full, place, value);
        self.barrier(scope, value);
        self.change(Changes { variables: Changes::bit(local.0.into()), ..Changes::NONE });
        self.now.facts.add(key, Fact::Node(value));
        // A Proc's scope may be the environment of one of the unit's own frames.
        if self.frames.iter().any(|frame| matches!(frame.outer, Outer::Scope(_))) {
            self.forget_written_locals();
        }
    }

    pub(super) fn break_out(&mut self, result: Held) -> Option<()> {
        match self.top().outer {
            Outer::Inlined(creator) => self.unwind_to(creator, false, result),
            _ => self.leave(Reason::Jump),
        }
    }

    pub(super) fn return_from_block(&mut self, result: Held) -> Option<()> {
        match self.home_depth() {
            Some(home) if self.frames[usize::from(home)].plan.func.code().kind == CodeKind::Method => {
                self.unwind_to(home, true, result)
            }
            _ => self.leave(Reason::Jump),
        }
    }

    /// `yield`, with `call.values` for the arguments after a place for `self`.
    pub(super) fn yield_to(&mut self, block: Held, call: &Call<'_>) -> Option<Held> {
        let any_block = |this: &mut Self| {
            let (block, base) = (this.tagged(block), this.write_window(call.window, &call.values));
            let count = this.word(call.count() as i64);
            this.call_runtime(call, helper!(call_block), &[block, base, count])
        };
        if let Held::Block(creator) = block {
            let this = self.read(self.frames[usize::from(creator)].register(Reg(0)));
            return self.enter_block(self.literal_func(creator)?, this, Outer::Inlined(creator), call, &any_block);
        }
        if self.constant_of(block).is_some() {
            return any_block(self);
        }
        let (node, kinds) = (self.tagged(block), self.expected(Held::AtHome, 0));
        let forms = [(Kinds::SPECIAL, true), (Kinds::OTHER, false)].into_iter().filter(|form| kinds.meets(form.0));
        let forms: smallvec::SmallVec<[bool; 2]> = forms.map(|form| form.1).collect();
        let test = |this: &mut Self, is_literal: bool| {
            if is_literal { this.is_literal_block(node) } else { this.is_plain_proc(node, false) }
        };
        let arm = |this: &mut Self, is_literal: bool| {
            let (func, scope) = if is_literal { this.parts_of_literal(node) } else { this.parts_of_proc(node) };
            this.call_scope(func, scope, Flags::BLOCK, call, &any_block)
        };
        let is_settled = self.likely_block().is_some();
        self.chain(&forms, &test, &arm, (!is_settled).then_some(&any_block), call.window)
    }

    /// The one block that the current `yield` is compiled for.
    fn likely_block(&self) -> Option<Gc<Func>> {
        let is_yield = matches!(self.top().plan.func.code().insns[self.top().position], Insn::Yield { .. });
        let (seen, kinds) = (self.seen(), self.expected(Held::AtHome, 0));
        match (self.request.start, &seen.sights[..]) {
            (Start::Loop { block: Some(block), .. }, _) if is_yield && self.home_depth() == Some(0) => Some(block),
            _ if self.is_wary()
                || self.top().plan.func.is_builtin
                || kinds.meets(Kinds::SPECIAL) == kinds.meets(Kinds::OTHER) =>
            {
                None
            }
            (_, &[(Sight::Block(block), _)]) => Some(block),
            _ => None,
        }
    }

    fn is_literal_block(&mut self, block: Node) -> Condition {
        let moved = self.binary_with(Binary::Sub, block, BLOCK_TAG.into());
        self.test_with(Test::NoBits, moved, 0xFF)
    }

    /// The test for a Proc with code of its own, which is a lambda or is not.
    fn is_plain_proc(&mut self, block: Node, is_lambda: bool) -> Condition {
        let is_object = self.is_of_type(block, Type::POINTER);
        let wanted = Header::new(Kind::Proc, PROC).with(Header::VARIANT, is_lambda).store_key();
        let of_object = |this: &mut Self| {
            let bits = this.load(Width::Half, at(block, 0));
            let bits = this.binary_with(Binary::And, bits, (Header::KIND | Header::VARIANT) as i64);
            let is_proc = this.test_with(Test::Equal, bits, wanted.into());
            let func = |this: &mut Self| Some([this.load(Width::Full, at(block, ProcBody::FUNC))]);
            this.choose(is_proc, Seldom::Second, func, |this| Some([this.word(0)]))
        };
        let [func] =
            self.choose(is_object, Seldom::Second, of_object, |this| Some([this.word(0)])).expect("no arm ends");
        negated(self.test_with(Test::Equal, func, 0))
    }

    fn parts_of_literal(&mut self, block: Node) -> (Node, Node) {
        let creator = self.binary_with(Binary::ShiftRight, block, 8);
        (self.scope_word(creator, Frame::LITERAL), creator)
    }

    fn parts_of_proc(&mut self, block: Node) -> (Node, Node) {
        (self.scope_word(block, ProcBody::FUNC), self.scope_word(block, ProcBody::SOURCE))
    }

    /// Calls the code `func` of a block whose scope is known only by its address.
    fn call_scope(
        &mut self,
        func: Node,
        scope: Node,
        flags: u64,
        call: &Call<'_>,
        otherwise: Fallback<'_, 'a>,
    ) -> Option<Held> {
        let this = self.variable(scope, Reg(0));
        if let Some(known) = self.likely_block().filter(|_| flags == Flags::BLOCK) {
            let expected = self.constant(known.value());
            self.guard(holds(Test::Equal, func, expected))?;
            return self.enter_block(known, this, Outer::Scope(scope), call, otherwise);
        }
        let takes_them = |this: &mut Self, ()| {
            let arity = this.load(Width::Short, at(func, Func::PLAIN_ARITY));
            // A Proc ignores arguments that it has no parameters for.
            this.test_with(
                if flags & Flags::LAMBDA == 0 { Test::LessOrEqual } else { Test::Equal },
                arity,
                call.count() as i64,
            )
        };
        let straight = |builder: &mut Self, ()| {
            let registers: Registers = [this].into_iter().chain(call.values[1..].iter().copied()).collect();
            let entering = Entering {
                func: builder.request.func,
                method: None,
                flags,
                block: Held::Nothing,
                outer: Outer::Scope(scope),
            };
            builder.call_code(entering, call, func, None, 0, &registers)
        };
        self.chain(&[()], &takes_them, &straight, Some(otherwise), call.window)
    }

    /// Inlines or calls a block that is not a lambda.
    fn enter_block(
        &mut self,
        func: Gc<Func>,
        this: Held,
        outer: Outer,
        call: &Call<'_>,
        otherwise: Fallback<'_, 'a>,
    ) -> Option<Held> {
        let (arity, mut values) = (usize::from(func.plain_arity), call.values.clone());
        values[0] = this;
        let registers = if func.plain_arity == Func::NOT_PLAIN {
            let params = &func.code().params;
            let destructures = call.count() == 1 && params.required + params.optional + params.post > 0;
            if destructures { None } else { self.arrange(func, &values, KeywordList::NONE) }
        } else if call.count() == 1 && arity > 1 {
            let profile = func.profile();
            let is_array = self.known_class(values[1]) == Some(ARRAY)
                || (!self.is_wary_of_all()
                    && profile.is_none_or(|profile| profile.lone_arguments.get().is(Kinds::ARRAY)));
            let may_be_short = profile.is_none_or(|profile| profile.has_been_padded.get()) || self.is_wary();
            if is_array {
                Some([this].into_iter().chain(self.leading_items(values[1], arity, may_be_short)?).collect())
            } else {
                None
            }
        } else {
            values.resize(1 + arity, self.held_constant(Raw::NIL));
            Some(values.into_iter().collect())
        };
        let Some(registers): Option<Registers> = registers else { return otherwise(self) };
        self.enter(Entering { func, method: None, flags: Flags::BLOCK, block: Held::Nothing, outer }, call, &registers)
    }

    /// `Proc#call`
    pub(super) fn call_proc(&mut self, call: &Call<'_>, method: Gc<Method>) -> Option<Held> {
        let (node, otherwise) = (self.tagged(call.receiver()), |this: &mut Self| this.invoke(call, method));
        let arm = |this: &mut Self, is_lambda: bool| {
            let (func, scope) = this.parts_of_proc(node);
            this.call_scope(func, scope, Flags::BLOCK | if is_lambda { Flags::LAMBDA } else { 0 }, call, &otherwise)
        };
        self.chain(
            &[true, false],
            &|this, is_lambda| this.is_plain_proc(node, is_lambda),
            &arm,
            Some(&otherwise),
            call.window,
        )
    }

    /// A method that `define_method` made of the Proc `body`.
    pub(super) fn call_defined_method(&mut self, call: &Call<'_>, method: Gc<Method>, body: Raw) -> Option<Held> {
        let Some(BlockTarget::Code { func, .. }) = body.block_target() else { return self.invoke(call, method) };
        let Some(registers) = self.arrange(func, &call.values, call.keywords) else { return self.invoke(call, method) };
        let body = self.constant(body);
        let outer = Outer::Scope(self.scope_word(body, ProcBody::SOURCE));
        let flags = Flags::BLOCK | Flags::LAMBDA | Flags::METHOD | call.flags;
        self.enter(Entering { func, method: Some(method), flags, block: Held::Nothing, outer }, call, &registers)
    }
}
