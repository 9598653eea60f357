//! Blocks and Procs, as core methods see them.

use std::marker::PhantomData;

use super::method::{Parameter, arity, block_func, flag_keywords, nameless_parameters, parameters, source_location};
use crate::class::{Cx, Result};
use crate::code::{BlockTarget, Flags, ProcBody};
use crate::object::{Header, MethodEntry, Module, Proc, Record};
use crate::runtime::call::from_rust::Call;
use crate::runtime::eval::Under;
use crate::value::{Raw, Sym, Value};

/// The block of a call: a literal one, which is no object, or a Proc or a Symbol.
#[derive(Clone, Copy)]
pub struct Block<'a>(Raw, PhantomData<&'a ()>);

impl<'a> Block<'a> {
    #[inline]
    pub(crate) fn new(block: Raw) -> Option<Self> {
        (!block.is_nil()).then_some(Block(block, PhantomData))
    }

    pub(crate) fn raw(self) -> Raw {
        self.0
    }

    /// `yield(*arguments)`
    #[inline]
    pub fn call<'s>(self, cx: &mut Cx<'s>, arguments: &[Value<'_>]) -> Result<Value<'s>> {
        self.invoke(cx, Call::new(arguments))
    }

    pub fn invoke<'s>(self, cx: &mut Cx<'s>, call: Call<'_>) -> Result<Value<'s>> {
        let vm = cx.vm();
        vm.complete(|| vm.call_block(self.0, &mut vm.window_for(Raw::NIL, &call)?)).map(|result| cx.keep(result))
    }

    /// Calls the block with another `self`, as `instance_exec` and `class_exec` do.
    pub fn call_under<'s>(self, cx: &mut Cx<'s>, under: Under<'_>, call: Call<'_>) -> Result<Value<'s>> {
        let (vm, (this, definee)) = (cx.vm(), under.parts());
        vm.complete(|| vm.call_block_under(self.0, definee, &mut vm.window_for(this, &call)?))
            .map(|result| cx.keep(result))
    }

    pub fn to_proc<'s>(self, cx: &Cx<'s>) -> Result<Proc<'s>> {
        cx.keep(cx.vm().block_to_proc(self.0)).as_proc().ok_or_else(|| cx.type_error("the block is not callable"))
    }

    /// Whether it was written at the call, and not passed with `&`.
    pub fn is_literal(self) -> bool {
        self.0.as_literal_block().is_some()
    }

    /// A literal block as a lambda. Any other is converted as it is.
    pub fn to_lambda<'s>(self, cx: &Cx<'s>) -> Result<Proc<'s>> {
        let block = self.to_proc(cx)?;
        if self.is_literal() {
            block.0.update_header(|header| header.with(Header::VARIANT, true));
        }
        Ok(block)
    }

    /// Whether it has a body of its own, and was not made from a Symbol or a Method.
    pub fn has_code(self) -> bool {
        matches!(self.0.block_target(), Some(BlockTarget::Code { .. }))
    }

    pub fn is_lambda(self) -> bool {
        !matches!(self.0.block_target(), Some(BlockTarget::Code { is_lambda: false, .. }))
    }

    pub fn arity(self, cx: &Cx<'_>) -> i32 {
        match self.0.block_target() {
            Some(BlockTarget::Code { func, is_lambda, .. }) => arity(func.code(), is_lambda),
            Some(BlockTarget::Method { method, .. }) => MethodEntry::wrap(method.object()).arity(cx),
            _ => -2,
        }
    }
}

impl<'a> Proc<'a> {
    #[inline]
    pub fn block(self) -> Block<'a> {
        Block(self.value().raw(), PhantomData)
    }

    pub fn is_lambda(self) -> bool {
        self.block().is_lambda()
    }

    /// Its parameters, described as a lambda's if `strict`.
    pub fn parameters(self, cx: &Cx<'_>, strict: bool) -> Result<Vec<Parameter>> {
        match block_func(self.value().raw()).filter(|func| !func.is_builtin) {
            Some(func) => parameters(cx, func, strict),
            None => Ok(nameless_parameters(self.block().arity(cx))),
        }
    }

    pub fn source_location(self) -> Option<(String, i32)> {
        block_func(self.value().raw()).and_then(source_location)
    }

    /// The Symbol or the Method that it was made from.
    pub fn origin<'s>(self, cx: &Cx<'s>) -> Option<Value<'s>> {
        match self.value().raw().block_target()? {
            BlockTarget::Code { .. } => None,
            BlockTarget::Symbol(name) | BlockTarget::RefinedSymbol(name, _) => Some(cx.keep(name)),
            BlockTarget::Method { .. } => self.value().cast::<ProcBody>().map(|body| cx.keep(body.source.get())),
        }
    }

    /// Whether both run the same code in the same environment.
    pub fn is_same_as(self, other: Proc<'_>) -> bool {
        let parts = |block: Value<'_>| block.cast::<ProcBody>().map(|body| (body.source.get(), body.func));
        parts(self.value()) == parts(other.value()) && self.is_lambda() == other.is_lambda()
    }

    /// The same Proc as a new instance of `class`, without its variables.
    pub fn copy_as<'s>(self, cx: &Cx<'s>, class: Module<'_>) -> Proc<'s> {
        let body = self.value().cast::<ProcBody>().expect("the view is of this kind");
        let copy = cx.vm().new_proc(body.source.get(), body.func, self.is_lambda()).object();
        copy.update_header(|header| header.with_class(class.id()));
        cx.pinned(Proc::wrap(copy))
    }

    /// `ruby2_keywords`. Returns whether the Proc is one that it applies to.
    pub fn flag_keywords(self, _cx: &mut Cx<'_>) -> bool {
        block_func(self.value().raw()).is_some_and(flag_keywords)
    }
}

impl<'s> Cx<'s> {
    /// `Symbol#to_proc`
    pub fn symbol_proc(&self, name: Sym) -> Result<Proc<'s>> {
        Block(name.into(), PhantomData).to_proc(self)
    }

    /// `Method#to_proc`, for a record whose first two fields are a receiver and its [`MethodEntry`].
    pub fn method_proc(&self, method: Record<'_>) -> Proc<'s> {
        self.pinned(Proc::wrap(self.vm().new_proc(method.value().raw(), None, true).object()))
    }

    /// The block of the Ruby method that called the running native method.
    pub fn caller_block(&self) -> Option<Block<'s>> {
        let stack = &self.vm().stack;
        let caller = stack.scoped_caller().or_else(|| stack.frames().find(|frame| !frame.has(Flags::NATIVE)))?;
        Block::new(self.keep(caller.home().block.get()).raw())
    }
}
