//! Calling Ruby, from the host's outer call or from inside a host function.

use std::fmt;
use std::sync::Arc;

use inlay_vm::bytecode::Role;
use inlay_vm::{Cx, Encoding, EvalSource, ParkedJump, Sym, Value as Pinned};

use crate::convert::read;
use crate::{Arguments, Block, Error, FromRuby, IntoRuby, Value};

/// A host function's way back into Ruby. Take `&mut Context` as the function's first parameter.
///
/// Calls made through it spend the outer call's fuel and time. Once one has met a limit, or a `break`, `return` or
/// `throw` that leaves the function, every later call fails too, and the script unwinds whatever the function returns.
pub struct Context<'a> {
    pub(crate) cx: Cx<'a>,
    receiver: Pinned<'a>,
    /// Made by the first call, since most functions make none.
    jump: Option<ParkedJump<'a>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(cx: Cx<'a>, receiver: Pinned<'a>) -> Self {
        Context { cx, receiver, jump: None }
    }

    /// Goes on with whatever no host can stop.
    pub(crate) fn resume(&self) -> inlay_vm::Result<()> {
        match self.cx.halted() {
            Some(reason) => Err(self.cx.halt(reason)),
            None => self.jump.map_or(Ok(()), |jump| jump.resume(&self.cx)),
        }
    }

    /// Runs `body` in a scope of its own, and takes what it unwinds with.
    pub(crate) fn attempt<R>(
        &mut self,
        body: impl for<'t> FnOnce(&mut Cx<'t>) -> inlay_vm::Result<R>,
    ) -> Result<R, Error> {
        let jump = *self.jump.get_or_insert_with(|| self.cx.jump_parking());
        let resumed = self.resume();
        self.cx.scope(|cx| {
            let outcome = resumed.and_then(|()| body(cx)).map_err(|error| match jump.park(cx, error) {
                Some(exception) => Error::from_exception(cx, exception),
                None => Error::from_jump(),
            });
            cx.halted().map_or(outcome, |reason| Err(Error::from_halt(cx, reason)))
        })
    }

    /// As [`Vm::eval`](crate::Vm::eval).
    pub fn eval<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        self.attempt(|cx| {
            let source = EvalSource { text: source.as_bytes(), file: "(eval)", line: 1, encoding: Encoding::UTF_8 };
            let code = cx.compile(source, Role::Main)?;
            cx.run_file(Arc::new(code)).and_then(|value| read(cx, value))
        })
    }

    /// As [`Vm::call`](crate::Vm::call).
    pub fn call<T: FromRuby>(&mut self, name: &str, arguments: impl Arguments) -> Result<T, Error> {
        self.attempt(|cx| {
            let main = cx.main();
            send(cx, main, name, arguments)
        })
    }

    /// As [`Vm::call_method`](crate::Vm::call_method).
    pub fn call_method<T: FromRuby>(
        &mut self,
        receiver: impl IntoRuby,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.attempt(|cx| receiver.make(cx).and_then(|receiver| send(cx, receiver, name, arguments)))
    }

    /// As [`Vm::call_block`](crate::Vm::call_block).
    pub fn call_block<T: FromRuby>(&mut self, block: &Block, arguments: impl Arguments) -> Result<T, Error> {
        self.attempt(|cx| {
            let block = block.0.get(cx)?.as_proc().expect("a block's handle holds a Proc").block();
            let arguments = arguments.spread(cx)?;
            block.call(cx, arguments.as_ref()).and_then(|value| read(cx, value))
        })
    }

    /// As [`Vm::convert`](crate::Vm::convert).
    pub fn convert<T: FromRuby>(&mut self, value: impl IntoRuby) -> Result<T, Error> {
        self.attempt(|cx| value.make(cx).and_then(|value| read(cx, value)))
    }

    /// The `self` of the running host function.
    pub fn receiver(&self) -> Value {
        Value::new(&self.cx, self.receiver)
    }

    /// Keeps `value` in the [`receiver`](Self::receiver), where scripts cannot see it.
    ///
    /// This is how a host object holds a Ruby value that may refer back to it: unlike a [`Value`], a field does not
    /// keep a cycle alive.
    pub fn set_field(&mut self, name: &str, value: impl IntoRuby) -> Result<(), Error> {
        let receiver = self.receiver;
        self.attempt(|cx| {
            let (name, value) = (field_name(cx, name)?, value.make(cx)?);
            cx.set_ivar(receiver, name, value)
        })
    }

    /// What [`set_field`](Self::set_field) kept in the receiver, or `nil`.
    pub fn field<T: FromRuby>(&mut self, name: &str) -> Result<T, Error> {
        let receiver = self.receiver;
        self.attempt(|cx| {
            let value = cx.ivar(receiver, field_name(cx, name)?);
            read(cx, value)
        })
    }
}

fn field_name(cx: &Cx<'_>, name: &str) -> inlay_vm::Result<Sym> {
    cx.intern(format!("%host:{name}").as_bytes())
}

fn send<T: FromRuby>(
    cx: &mut Cx<'_>,
    receiver: Pinned<'_>,
    name: &str,
    arguments: impl Arguments,
) -> inlay_vm::Result<T> {
    let (name, arguments) = (cx.intern(name.as_bytes())?, arguments.spread(cx)?);
    cx.call(receiver, name, arguments.as_ref()).and_then(|value| read(cx, value))
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
