//! Method calls, `super` and `yield`.

use ruby_prism::{CallNode, ForwardingSuperNode, Node, SuperNode, YieldNode};

use super::arguments::argument_list;
use super::literal::Mutability;
use super::operator::plain_receiver;
use super::variable::Local;
use super::{Generator, SELF};
use crate::{CallStyle, Insn, KeywordRest, Keywords, Params, Reg, Rest, Site, Spread, Text};

/// Whether `call` is a bare `block_given?`.
pub(super) fn is_block_given(call: &CallNode<'_>) -> bool {
    call.name().as_slice() == b"block_given?"
        && call.receiver().is_none()
        && call.arguments().is_none()
        && call.block().is_none()
}

fn is_bare_test(call: &CallNode<'_>) -> bool {
    plain_receiver(call).is_some() && call.arguments().is_none()
}

/// What a call sends.
pub(super) struct Message<'a> {
    pub name: Text,
    pub style: CallStyle,
    pub arguments: Vec<Node<'a>>,
}

impl<'a> Generator<'a> {
    pub(super) fn message(&mut self, call: &CallNode<'a>) -> Message<'a> {
        let mut arguments = argument_list(call.arguments());
        let (name, style) = match call.name().as_slice() {
            b"raise" if self.builtin && call.receiver().is_none() => (self.text(b"__raise"), CallStyle::Internal),
            b"__send__"
                if self.builtin
                    && let Some(symbol) = arguments.first().and_then(Node::as_symbol_node) =>
            {
                arguments.remove(0);
                (self.text(symbol.unescaped()), CallStyle::Private)
            }
            name => (self.text(name), self.call_style(call)),
        };
        Message { name, style, arguments }
    }

    /// The style of a call that has a receiver and is no internal one, such as the `+` of `+=`.
    pub(super) fn operator_style(&self) -> CallStyle {
        if self.builtin { CallStyle::Core } else { CallStyle::Public }
    }

    pub(super) fn style(&self, receiver: Option<&Node<'a>>, name: &[u8]) -> CallStyle {
        match receiver {
            _ if self.has_secrets && name.starts_with(b"__") && !name.ends_with(b"__") => CallStyle::Internal,
            _ if self.builtin => CallStyle::Core,
            None | Some(Node::SelfNode { .. }) => CallStyle::Private,
            Some(_) => CallStyle::Public,
        }
    }

    pub(super) fn call_style(&self, call: &CallNode<'a>) -> CallStyle {
        match self.style(call.receiver().as_ref(), call.name().as_slice()) {
            CallStyle::Private if call.is_variable_call() => CallStyle::Variable,
            style => style,
        }
    }

    pub(super) fn call(&mut self, call: &CallNode<'a>, dst: Reg) {
        // The core library ignores redefinitions of these.
        let is_test = is_block_given(call) || matches!(call.name().as_slice(), b"!" | b"nil?") && is_bare_test(call);
        if self.builtin && is_test {
            return self.truth_of(&call.as_node(), dst);
        }
        if let Some(message) = call.message_loc() {
            self.locate(&message);
        }
        let message = self.message(call);
        if is_block_given(call) {
            let site = self.call_site(&message.name, message.style, 0);
            return self.emit(Insn::HasBlock { dst, site });
        }
        if self.operator_call(call, &message, dst) || self.builtin && self.intrinsic(call, &message.arguments, dst) {
            return;
        }
        let base = self.window(dst);
        let is_at_risk = message.arguments.iter().chain(&call.block()).any(|later| self.may_assign(later));
        let receiver = match call.receiver() {
            // `+` would only copy it again.
            Some(node)
                if *message.name == *b"+@"
                    && let Some(string) = node.as_string_node().filter(|it| !it.is_frozen()) =>
            {
                self.string(&string, Mutability::Mutable, base);
                base
            }
            Some(node) => self.held_operand(&node, Some(base), is_at_risk),
            None => SELF,
        };
        if !call.is_safe_navigation() {
            return self.finish_call(call, &message, dst, base, receiver);
        }
        let (skip, done, arms) = (self.label(), self.label(), self.arms_of_safe_call(call));
        self.jump_if_nil(receiver, true, skip);
        self.count_arm(arms, 0);
        self.finish_call(call, &message, dst, base, receiver);
        if receiver != dst || arms.are_counted() {
            self.jump(done);
        }
        self.bind(skip);
        self.count_arm(arms, 1);
        self.copy(dst, receiver);
        self.bind(done);
    }

    /// The rest of a call whose receiver has been evaluated. `base` is the topmost temporary.
    pub(super) fn finish_call(
        &mut self,
        call: &CallNode<'a>,
        message: &Message<'a>,
        dst: Reg,
        base: Reg,
        receiver: Reg,
    ) {
        let mut site = self.plain_site(&message.name, message.style, 0);
        self.push_arguments(&mut site, &message.arguments, call.block().as_ref());
        self.send(site, dst, base, receiver);
    }

    /// Emits the instruction that suits `site`, whose window is filled, and frees that window.
    pub(super) fn send(&mut self, site: Site, dst: Reg, base: Reg, receiver: Reg) {
        let (is_new, is_fixed, has_block) = (*site.name == *b"new", site.is_fixed(), site.block);
        let site = self.add_site(site);
        self.emit(match (is_new, is_fixed, has_block) {
            (true, _, _) => Insn::OptNew { dst, base, receiver, site },
            (_, false, _) => Insn::SendSpread { dst, base, receiver, site },
            (_, _, true) => Insn::SendBlock { dst, base, receiver, site },
            _ => Insn::Send { dst, base, receiver, site },
        });
        self.free_above(base);
    }

    /// `dst = receiver.name(*arguments)`, with everything already in registers.
    pub(super) fn send_registers(&mut self, dst: Reg, receiver: Reg, name: &[u8], style: CallStyle, arguments: &[Reg]) {
        let top = self.body.top;
        let base = self.temp();
        self.push_copies(arguments);
        let site = self.plain_site(name, style, arguments.len() as u16);
        self.send(site, dst, base, receiver);
        self.body.top = top;
    }

    pub(super) fn push_copies(&mut self, sources: &[Reg]) {
        for &src in sources {
            let dst = self.temp();
            self.copy(dst, src);
        }
    }

    /// Calls a helper of the core library. `arguments` leaves each argument in a new temporary.
    pub(super) fn internal_call(&mut self, helper: &str, dst: Reg, arguments: impl FnOnce(&mut Self)) {
        let top = self.body.top;
        let base = self.temp();
        arguments(self);
        let site = self.plain_site(helper.as_bytes(), CallStyle::Internal, self.body.top.saturating_sub(base.0 + 1));
        self.send(site, dst, base, SELF);
        self.body.top = top;
    }

    /// The calls in the core library's Ruby that are one instruction.
    fn intrinsic(&mut self, call: &CallNode<'a>, arguments: &[Node<'a>], dst: Reg) -> bool {
        match (call.name().as_slice(), arguments) {
            (b"__len", [array]) => {
                let array = self.operand_in(array, Some(dst));
                self.emit(Insn::ArrayLen { dst, array });
            }
            (name @ b"__plain_array?", []) if call.receiver().is_none() => {
                let site = self.call_site(name, CallStyle::Internal, 0);
                self.emit(Insn::IsPlainArray { dst, site });
            }
            (b"__at", [array, index]) => {
                let array = self.held_operand(array, Some(dst), self.may_assign(index));
                let index = self.operand(index);
                self.emit(Insn::ArrayAt { dst, array, index });
            }
            (b"__push", [array, value]) => {
                let array = self.push_intrinsic(array, value);
                self.copy(dst, array);
            }
            _ => return false,
        }
        true
    }

    /// `__push(array, value)`. Returns the register of the array.
    pub(super) fn push_intrinsic(&mut self, array: &Node<'a>, value: &Node<'a>) -> Reg {
        let array = self.held_operand(array, None, self.may_assign(value));
        let first = self.operand(value);
        self.emit(Insn::ArrayPush { array, first, count: 1 });
        array
    }

    pub(super) fn yield_to_block(&mut self, node: &YieldNode<'a>, dst: Reg) {
        if self.method().is_none() {
            return self.fail("Invalid yield");
        }
        let base = self.window(dst);
        let mut site = self.plain_site(b"", CallStyle::Private, 0);
        self.push_arguments(&mut site, &argument_list(node.arguments()), None);
        if site.spread == Spread::None && matches!(site.keywords, Keywords::None) {
            self.emit(Insn::Yield { dst, base, count: site.positional });
        } else {
            let site = self.add_site(site);
            self.emit(Insn::YieldSpread { dst, base, site });
        }
    }

    pub(super) fn explicit_super(&mut self, node: &SuperNode<'a>, dst: Reg) {
        let base = self.window(dst);
        let mut site = self.plain_site(b"", CallStyle::Private, 0);
        self.push_arguments(&mut site, &argument_list(node.arguments()), node.block().as_ref());
        let site = self.add_site(site);
        self.emit(Insn::Super { dst, base, site });
    }

    /// `super` alone, which passes the current values of the method's parameters.
    pub(super) fn implicit_super(&mut self, node: &ForwardingSuperNode<'a>, dst: Reg) {
        let base = self.window(dst);
        let mut site = self.plain_site(b"", CallStyle::ImplicitSuper, 0);
        if let Some((depth, method)) = self.method() {
            let (params, names) = (method.params.clone(), method.locals.clone());
            let mut locals = (1..=u16::MAX).map(|reg| Local::new(depth, Reg(reg)));
            self.repass_positional(&mut site, &params, &mut locals);
            let keywords: Vec<_> = locals.by_ref().take(params.keywords.len()).collect();
            let keywords: Vec<_> =
                keywords.into_iter().map(|local| (self.text(names[usize::from(local.reg.0) - 1]), local)).collect();
            let rest = locals.next().filter(|_| params.keyword_rest == KeywordRest::Hash);
            self.repass_keywords(&mut site, keywords, rest);
        }
        self.push_block(&mut site, node.block().map(|block| block.as_node()).as_ref());
        let site = self.add_site(site);
        self.emit(Insn::Super { dst, base, site });
    }

    fn push_local(&mut self, local: Local) -> Reg {
        let dst = self.temp();
        self.read_local(local, dst);
        dst
    }

    fn repass_positional(&mut self, site: &mut Site, params: &Params, locals: &mut impl Iterator<Item = Local>) {
        let has_rest = matches!(params.rest, Rest::Array | Rest::Forwarded);
        site.positional = params.required + params.optional + if has_rest { 0 } else { params.post };
        locals.take(site.positional.into()).for_each(|local| _ = self.push_local(local));
        let Some(rest) = has_rest.then(|| locals.next()).flatten() else { return };
        let array = self.push_local(rest);
        site.spread = if params.rest == Rest::Forwarded { Spread::Forwarded } else { Spread::Array };
        if params.post > 0 {
            self.emit(Insn::NewArray { dst: array, first: array, count: 0 });
            let src = self.local_operand(rest);
            self.emit(Insn::ArrayConcat { array, src });
            let first = Reg(self.body.top);
            locals.take(params.post.into()).for_each(|local| _ = self.push_local(local));
            self.emit(Insn::ArrayPush { array, first, count: params.post });
            self.free_above(array);
        } else if params.rest == Rest::Array {
            self.emit(Insn::Splat { dst: array, src: array });
        }
    }

    fn repass_keywords(&mut self, site: &mut Site, keywords: Vec<(Text, Local)>, rest: Option<Local>) {
        let Some(rest) = rest else {
            if !keywords.is_empty() {
                keywords.iter().for_each(|&(_, local)| _ = self.push_local(local));
                site.keywords = Keywords::Named(keywords.into_iter().map(|(name, _)| name).collect::<Vec<_>>().into());
            }
            return;
        };
        site.keywords = Keywords::Hash;
        let hash = self.push_local(rest);
        if !keywords.is_empty() {
            self.emit(Insn::NewHash { dst: hash, first: hash, pairs: 0 });
            let src = self.local_operand(rest);
            self.emit(Insn::HashMerge { hash, src });
            let first = Reg(self.body.top);
            for (name, local) in &keywords {
                self.symbol_temp(name);
                self.push_local(*local);
            }
            self.emit(Insn::HashInsert { hash, first, pairs: keywords.len() as u16 });
            self.free_above(hash);
        }
    }
}
