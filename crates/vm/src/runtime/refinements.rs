//! Making refinements and activating them.

use inlay_compiler::CodeKind;

use super::call::from_rust::Call;
use super::vm::Vm;
use crate::class::{Body, Builtin, Cx, Definition, Result, Visibility, active};
use crate::code::{Flags, ProcBody, Scope};
use crate::known;
use crate::object::{Array, Func, Gc, MethodEntry, Module, Proc};
use crate::value::{Raw, Sym, Value};

/// What kind of code called the running native method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    TopLevel,
    /// A class or module body, or a block that is run as one.
    Module,
    Method,
    Block,
}

impl<'s> Cx<'s> {
    /// The calling script's kind of code, and its `self`.
    pub fn caller(&self) -> Option<(Caller, Value<'s>)> {
        let frame = self.vm().stack.script_frame()?;
        let is_string = |scope: &&Scope| scope.func().code().kind == CodeKind::Eval && !scope.has(Flags::DEFINEE);
        let scope = frame.chain().find(|scope| !is_string(scope))?;
        let kind = match scope.func().code().kind {
            _ if scope.has(Flags::DEFINEE) => Caller::Module,
            _ if scope.defining_scope().has(Flags::METHOD) => Caller::Method,
            CodeKind::File => Caller::TopLevel,
            CodeKind::Module => Caller::Module,
            _ => Caller::Block,
        };
        Some((kind, self.keep(frame.this())))
    }

    /// The refinements that the calling script has active, the strongest first.
    pub fn caller_refinements(&self) -> Vec<Module<'s>> {
        let nesting = self.vm().stack.script_frame().map_or(Raw::NIL, |frame| frame.func().nesting.get());
        active(nesting).map(|refinement| self.keep_class(refinement)).collect()
    }

    /// Activates `refinements` for the rest of the calling script's code.
    pub fn activate(&mut self, refinements: Array<'_>) -> Result<()> {
        let Some(frame) = self.vm().stack.script_frame() else { return Ok(()) };
        self.vm().take_from_compiled_code(frame);
        // What it has defined so far keeps the old func, and so sees no change.
        let func = self.vm().refined_func(frame.func(), refinements)?;
        frame.replace_func(func);
        if let Some(env) = frame.env() {
            env.func.set(Some(func));
            self.vm().touch(env.object());
        }
        Ok(())
    }

    /// Like [`find_method`](Self::find_method), with the calling script's refinements.
    pub fn find_refined_method(&self, class: Module<'_>, name: Sym) -> Option<MethodEntry<'s>> {
        let method = self.vm().find_method_from_script(class.id(), name);
        let visible = method.filter(|method| method.visibility != Visibility::Internal)?;
        Some(self.pinned(MethodEntry::wrap(visible.object())))
    }

    /// Like [`is_builtin`](Self::is_builtin), with the calling script's refinements.
    #[inline]
    pub fn is_builtin_for_caller(&self, receiver: Value<'_>, name: Sym) -> bool {
        let method = self.vm().find_method_from_script(receiver.class_id(), name);
        method.is_some_and(|method| method.is_builtin && method.original_name == name)
    }

    /// Like [`call`](Self::call), with the calling script's refinements.
    #[inline]
    pub fn call_as_caller(&mut self, receiver: Value<'_>, name: Sym, arguments: &[Value<'_>]) -> Result<Value<'s>> {
        if self.vm().may_be_refined(name)
            && let Some(method) = self.find_refined_method(self.method_class(receiver), name)
        {
            return self.call_method(method, receiver, Call::new(arguments));
        }
        self.call(receiver, name, arguments)
    }
}

impl Vm {
    fn refined_func(&self, func: Gc<Func>, refinements: Array<'_>) -> Result<Gc<Func>> {
        self.set_intact(Builtin::NoRefinements, false);
        let copy = self.renested_func(func, self.nest(refinements.value().raw(), func.nesting.get()));
        self.link(copy).map(|()| copy)
    }
}

impl Module<'_> {
    /// Makes this new module a refinement of `target`.
    pub fn set_refined(self, cx: &mut Cx<'_>, target: Module<'_>) -> Result<()> {
        cx.vm().set_intact(Builtin::NoRefinements, false);
        cx.set_ivar(self, known!("%target"), target)
    }

    /// What it refines, if it is a refinement.
    pub fn refined<'s>(self, cx: &Cx<'s>) -> Option<Module<'s>> {
        cx.vm().refined_by(self.class()).map(|target| cx.keep_class(target))
    }

    /// Copies a method that is written in Ruby, with `refinements` active in it. Returns whether it is one.
    pub fn import_method(self, cx: &mut Cx<'_>, entry: MethodEntry<'_>, refinements: Array<'_>) -> Result<bool> {
        let method = entry.method();
        let (Body::Ruby(func), false) = (method.body.get(), method.is_builtin) else { return Ok(false) };
        let body = Body::Ruby(cx.vm().refined_func(func, refinements)?);
        self.install(cx, Definition::new(method.name, self.id(), method.visibility), body).map(|()| true)
    }
}

impl Proc<'_> {
    /// The same block, with those of `refinements` active that the array holds at the time of each lookup.
    pub fn refined<'s>(self, cx: &Cx<'s>, refinements: Array<'_>) -> Result<Proc<'s>> {
        let body = self.value().cast::<ProcBody>().expect("the view is of this kind");
        let func = body.func.map(|func| cx.vm().refined_func(func, refinements)).transpose()?;
        Ok(cx.pinned(Proc::wrap(cx.vm().new_proc(body.source.get(), func, self.is_lambda()).object())))
    }
}
