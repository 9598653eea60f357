//! Calling Ruby, from the host's outer call or from inside a host function.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use inlay_corelib::host;
use inlay_vm::bytecode::{Code, Role};
use inlay_vm::{Cx, Encoding, EvalSource, ParkedJump, Sym, Value as Pinned};

use crate::convert::Budget;
use crate::error;
use crate::{Arguments, Block, Error, FromRuby, IntoRuby, Value};

/// A host function's way back into Ruby, and to its call's limits. Take `&mut Context` as its first parameter.
///
/// Calls made through it spend the outer call's fuel and time. Once one has met a limit, or a `break`, `return` or
/// `throw` that leaves the function, every later call fails too, and the script unwinds whatever the function returns.
pub struct Context<'a> {
    pub(crate) cx: Cx<'a>,
    receiver: Pinned<'a>,
    /// Made by the first call, since most functions make none.
    jump: Option<ParkedJump<'a>>,
    /// In a host's own conversion, what the one around it may still copy.
    pub(crate) budget: Option<Budget>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(cx: Cx<'a>, receiver: Pinned<'a>) -> Self {
        Context { cx, receiver, jump: None, budget: None }
    }

    #[inline]
    pub(crate) fn outermost(cx: &'a mut Cx<'_>) -> Self {
        let main = cx.main();
        Context::new(cx.reborrow(), main)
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
        let resumed = self.resume();
        self.catching(|cx| resumed.and_then(|()| body(cx)))
    }

    #[inline]
    fn catching<R>(&mut self, body: impl for<'t> FnOnce(&mut Cx<'t>) -> inlay_vm::Result<R>) -> Result<R, Error> {
        let jump = *self.jump.get_or_insert_with(|| self.cx.jump_parking());
        self.cx.scope(|cx| {
            let outcome = body(cx).map_err(|error| match jump.park(cx, error) {
                Some(exception) => Error::from_exception(cx, exception),
                None => Error::from_jump(),
            });
            cx.halted().map_or(outcome, |reason| Err(Error::from_halt(cx, reason)))
        })
    }

    /// Converts the value of `body`.
    #[inline]
    pub(crate) fn obtain<T: FromRuby>(
        &mut self,
        body: impl for<'t> FnOnce(&mut Cx<'t>) -> inlay_vm::Result<Pinned<'t>>,
    ) -> Result<T, Error> {
        let mut budget = self.budget.unwrap_or_else(|| Budget::new(&self.cx));
        let result = self.attempt(|cx| body(cx).and_then(|value| T::read(cx, value, &mut budget)));
        self.budget = self.budget.and(Some(budget));
        result
    }

    /// Converts the value of a call that has ended, or takes what it has unwound with.
    pub(crate) fn conclude<T: FromRuby>(&mut self, outcome: inlay_vm::Result<Pinned<'a>>) -> Result<T, Error> {
        self.catching(|cx| crate::convert::read(cx, cx.keep(outcome?)))
    }

    /// As [`Vm::eval`](crate::Vm::eval).
    pub fn eval<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        let code = self.attempt(|cx| compile(cx, source)).map_err(|error| error.in_source(source))?;
        self.obtain(|cx| cx.run_file(code))
    }

    /// As [`Vm::call`](crate::Vm::call).
    #[inline]
    pub fn call<T: FromRuby>(&mut self, name: &str, arguments: impl Arguments) -> Result<T, Error> {
        self.obtain(|cx| send(cx, cx.main(), name, arguments))
    }

    /// As [`Vm::call_method`](crate::Vm::call_method).
    pub fn call_method<T: FromRuby>(
        &mut self,
        receiver: impl IntoRuby,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.obtain(|cx| receiver.make(cx).and_then(|receiver| send(cx, receiver, name, arguments)))
    }

    /// As [`Vm::call_block`](crate::Vm::call_block).
    pub fn call_block<T: FromRuby>(&mut self, block: &Block, arguments: impl Arguments) -> Result<T, Error> {
        self.obtain(|cx| {
            let (block, arguments) = (block.get(cx)?.block(), arguments.spread(cx)?);
            block.invoke(cx, arguments.as_call())
        })
    }

    /// As [`Vm::convert`](crate::Vm::convert).
    pub fn convert<T: FromRuby>(&mut self, value: impl IntoRuby) -> Result<T, Error> {
        self.obtain(|cx| value.make(cx))
    }

    /// How long the outer call may still take, if it has a timeout.
    pub fn time_left(&self) -> Option<Duration> {
        self.cx.time_left()
    }

    /// How much fuel the outer call may still spend, if it has a limit.
    pub fn fuel_left(&self) -> Option<u64> {
        self.cx.fuel_left()
    }

    /// Charges the outer call for the host's own work.
    ///
    /// # Errors
    /// If that is more than it has left. The script is then stopped, whatever the function returns.
    pub fn charge_fuel(&mut self, fuel: u64) -> Result<(), Error> {
        self.attempt(|cx| cx.charge_fuel(fuel))
    }

    /// Stops the script as a limit would, past `rescue` and `ensure`, whatever the function returns.
    ///
    /// The outer call fails with an error of the kind [`Stopped`](crate::ErrorKind::Stopped), from which
    /// [`Error::downcast_ref`] recovers `reason`. This returns the same, for the function to return.
    pub fn stop(&mut self, reason: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        let stopped = self.attempt(|cx| Err::<(), _>(error::stop(cx, reason.into())));
        stopped.expect_err("it has been stopped")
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
        self.obtain(|cx| Ok(cx.ivar(receiver, field_name(cx, name)?)))
    }
}

fn field_name(cx: &Cx<'_>, name: &str) -> inlay_vm::Result<Sym> {
    cx.intern(format!("%host:{name}").as_bytes())
}

pub(crate) fn compile(cx: &mut Cx<'_>, source: &str) -> inlay_vm::Result<Arc<Code>> {
    let text = EvalSource { text: source.as_bytes(), file: "(eval)", line: 1, encoding: Encoding::UTF_8 };
    let code = cx.compile(text, Role::Main)?;
    host::note_source(cx, &code, source.into());
    Ok(Arc::new(code))
}

#[inline]
fn send<'s>(
    cx: &mut Cx<'s>,
    receiver: Pinned<'_>,
    name: &str,
    arguments: impl Arguments,
) -> inlay_vm::Result<Pinned<'s>> {
    let (name, arguments) = (cx.intern_again(name)?, arguments.spread(cx)?);
    cx.invoke(receiver, name, arguments.as_call())
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
