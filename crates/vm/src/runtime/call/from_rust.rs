//! Calling Ruby from Rust, and asking whether an object would answer.

use super::invoke::Missing;
use crate::class::{Cx, Error, Result, Visibility};
use crate::code::Flags;
use crate::known;
use crate::object::{MethodEntry, Module};
use crate::runtime::views::procs::Block;
use crate::runtime::vm::Vm;
use crate::value::{NO_METHOD_ERROR, Raw, Sym, Value};

/// The arguments of a call from Rust.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(crate) arguments: &'a [Value<'a>],
    pub(crate) has_keywords: bool,
    pub(crate) block: Raw,
    public_only: bool,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(arguments: &'a [Value<'a>]) -> Self {
        Call { arguments, has_keywords: false, block: Raw::NIL, public_only: false }
    }

    /// Whether the last argument is a Hash of keywords.
    #[inline]
    pub fn keywords(self, has_keywords: bool) -> Self {
        Call { has_keywords, ..self }
    }

    #[inline]
    pub fn block(self, block: Option<Block<'a>>) -> Self {
        Call { block: block.map_or(Raw::NIL, Block::raw), ..self }
    }

    /// Reaches only public methods.
    pub fn public(self) -> Self {
        Call { public_only: true, ..self }
    }
}

impl Vm {
    /// Whether asking `value` for `name` could lead anywhere. If not, a conversion need not try.
    pub(crate) fn may_respond(&self, value: Value<'_>, name: Sym) -> bool {
        let class = self.class_of(value);
        self.find_method(class, name).is_some() || !self.is_builtin(class, known!("method_missing"))
    }
}

impl<'s> Cx<'s> {
    /// Calls a method of any visibility.
    #[inline]
    pub fn call<'v>(
        &mut self,
        receiver: impl Into<Value<'v>>,
        name: Sym,
        arguments: &[Value<'_>],
    ) -> Result<Value<'s>> {
        self.invoke(receiver, name, Call::new(arguments))
    }

    #[inline]
    pub fn invoke<'v>(&mut self, receiver: impl Into<Value<'v>>, name: Sym, call: Call<'_>) -> Result<Value<'s>> {
        self.send(receiver.into(), name, &call)
    }

    fn send(&mut self, receiver: Value<'_>, name: Sym, call: &Call<'_>) -> Result<Value<'s>> {
        let vm = self.vm();
        vm.complete(|| vm.send(name, &mut vm.window_for(receiver, call)?, call.public_only))
            .map(|result| self.keep(result))
    }

    /// Runs `method` on `receiver`, which must be of its owner.
    pub fn call_method<'v>(
        &mut self,
        method: MethodEntry<'_>,
        receiver: impl Into<Value<'v>>,
        call: Call<'_>,
    ) -> Result<Value<'s>> {
        let (vm, receiver) = (self.vm(), receiver.into());
        vm.complete(|| vm.invoke(method.method(), &mut vm.window_for(receiver, &call)?)).map(|result| self.keep(result))
    }

    /// `class.new(...)`
    pub fn new_instance(&mut self, class: Module<'_>, call: Call<'_>) -> Result<Value<'s>> {
        self.invoke(class, known!("new"), call)
    }

    /// Calls `name` if the receiver has it, or answers to it through `method_missing`.
    pub fn try_call<'v>(
        &mut self,
        receiver: impl Into<Value<'v>>,
        name: Sym,
        arguments: &[Value<'_>],
    ) -> Result<Option<Value<'s>>> {
        self.call_if_answered(receiver.into(), name, arguments)
    }

    fn call_if_answered(
        &mut self,
        receiver: Value<'_>,
        name: Sym,
        arguments: &[Value<'_>],
    ) -> Result<Option<Value<'s>>> {
        let (vm, class) = (self.vm(), self.vm().class_of(receiver));
        let is_custom = |hook: Sym| vm.find_method(class, hook).is_some_and(|method| !method.is_builtin);
        if is_custom(known!("respond_to?")) && !self.responds_to(receiver, name, true)? {
            return Ok(None);
        }
        if vm.find_method(class, name).is_some() {
            return self.call(receiver, name, arguments).map(Some);
        }
        let has_said_yes = is_custom(known!("respond_to_missing?"));
        if (has_said_yes && !self.responds_by_missing(receiver, name, true)?) || !is_custom(known!("method_missing")) {
            return Ok(None);
        }
        match self.call(receiver, name, arguments) {
            Err(error) if !has_said_yes => self.rescue(error, NO_METHOD_ERROR).map(|_| None),
            result => result.map(Some),
        }
    }

    /// Asks `respond_to?`.
    pub fn responds_to<'v>(
        &mut self,
        receiver: impl Into<Value<'v>>,
        name: Sym,
        include_private: bool,
    ) -> Result<bool> {
        let receiver = receiver.into();
        let Some(custom) = self.find_method(receiver, known!("respond_to?")).filter(|method| !method.is_builtin())
        else {
            return self.responds_by_default(receiver, name, include_private);
        };
        let arguments = [name.into(), Value::TRUE];
        let count = if include_private && custom.arity(self) != 1 { 2 } else { 1 };
        Ok(self.call_method(custom, receiver, Call::new(&arguments[..count]))?.is_truthy())
    }

    /// What the built-in `respond_to?` answers.
    pub fn responds_by_default(&mut self, receiver: Value<'_>, name: Sym, include_private: bool) -> Result<bool> {
        let class = Module::wrap(self.vm().class_of(receiver).object());
        let method = self.find_refined_method(class, name);
        let visibility = method.filter(|method| method.is_implemented(self)).map(MethodEntry::visibility);
        let is_reachable = visibility.is_some_and(|visibility| include_private || visibility == Visibility::Public);
        Ok(is_reachable || self.responds_by_missing(receiver, name, include_private)?)
    }

    /// Asks `respond_to_missing?`.
    pub fn responds_by_missing(&mut self, receiver: Value<'_>, name: Sym, include_private: bool) -> Result<bool> {
        match self.find_method(receiver, known!("respond_to_missing?")).filter(|method| !method.is_builtin()) {
            Some(custom) => {
                Ok(self.call_method(custom, receiver, Call::new(&[name.into(), include_private.into()]))?.is_truthy())
            }
            None => Ok(false),
        }
    }

    /// The method that `receiver` runs for `name`, of any visibility that scripts know of.
    pub fn find_method<'v>(&self, receiver: impl Into<Value<'v>>, name: Sym) -> Option<MethodEntry<'s>> {
        Module::wrap(self.vm().class_of(receiver.into()).object()).find_method(self, name)
    }

    /// Whether the method that `receiver` runs for `name` is the core library's own.
    #[inline]
    pub fn is_builtin<'v>(&self, receiver: impl Into<Value<'v>>, name: Sym) -> bool {
        self.vm().is_builtin(self.vm().class_of(receiver.into()), name)
    }

    /// Whether the last argument of the running native method is the call's keywords.
    #[inline]
    pub fn keywords_given(&self) -> bool {
        self.vm().stack.frame().has(Flags::KEYWORDS)
    }

    /// The error for the built-in `method_missing` to raise, worded for why it was called.
    pub fn missing_method_error(&self, receiver: Value<'_>, name: Sym, arguments: &[Value<'_>]) -> Error {
        let reason: Missing = self.vm().last_missing.take();
        self.vm().no_method_error(receiver.raw(), name, reason, arguments)
    }
}
