//! A VM, and the host's outer calls into it.

use std::fmt;

use inlay_corelib::host;
use inlay_vm::Cx;

use crate::panics::Panics;
use crate::{Arguments, Block, Builder, Context, Error, FromRuby, InterruptHandle, IntoRuby, Limits, Script, Usage};

/// One Ruby world, with its own heap, classes and globals. It can move to another thread between calls.
///
/// Each call starts with full fuel and time, and has written what the script printed by the time it returns. The VM
/// stays usable after any [`Error`].
pub struct Vm {
    pub(crate) inner: Box<inlay_vm::Vm>,
    pub(crate) panics: Panics,
    pub(crate) interrupt: InterruptHandle,
    /// That of the last call, once something else has entered the VM.
    pub(crate) kept_usage: Option<Usage>,
}

/// Writes what the call has printed. A failure to is the call's, unless it has failed already.
#[inline]
pub(crate) fn flushed<R>(cx: &Cx<'_>, result: Result<R, Error>) -> Result<R, Error> {
    match host::flush(cx) {
        Err(error) if result.is_ok() => Err(Error::new("IOError", error.to_string())),
        _ => result,
    }
}

impl Vm {
    /// The default settings, to be changed and then built.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Makes a call, which [`usage`](Self::usage) then tells of.
    #[inline]
    pub(crate) fn enter<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.kept_usage = None;
        self.run_under_limits(body)
    }

    /// Enters for what the host would not think of as a call, such as a definition or a conversion.
    pub(crate) fn enter_aside<R>(
        &mut self,
        body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.kept_usage = Some(self.usage());
        self.run_under_limits(body)
    }

    pub(crate) fn attend<R>(&mut self, body: impl FnOnce(&mut Cx<'_>) -> inlay_vm::Result<R>) -> Result<R, Error> {
        self.enter_aside(|context| context.attempt(body))
    }

    #[inline]
    fn run_under_limits<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        let result = self.inner.enter(|cx| {
            let result = body(&mut Context::outermost(cx));
            flushed(cx, result)
        });
        self.panics.resume();
        result
    }

    /// Runs a compiled file. The methods, constants and globals that it defines stay, and its local variables do not.
    pub fn run(&mut self, script: &Script) -> Result<(), Error> {
        self.enter(|context| context.attempt(|cx| cx.run_file(script.code_for(cx)).map(drop)))
    }

    /// Compiles `source`, [runs](Self::run) it as a file of its own, and converts its last value to `T`.
    pub fn eval<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        self.enter(|context| context.eval(source))
    }

    /// Calls a top-level method, and converts its value to `T`.
    pub fn call<T: FromRuby>(&mut self, name: &str, arguments: impl Arguments) -> Result<T, Error> {
        self.enter(|context| context.call(name, arguments))
    }

    /// Calls a method of `receiver`, even a private one, and converts its value to `T`.
    pub fn call_method<T: FromRuby>(
        &mut self,
        receiver: impl IntoRuby,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.enter(|context| context.call_method(receiver, name, arguments))
    }

    /// Calls a block that a host function was given, and converts its value to `T`.
    pub fn call_block<T: FromRuby>(&mut self, block: &Block, arguments: impl Arguments) -> Result<T, Error> {
        self.enter(|context| context.call_block(block, arguments))
    }

    /// Converts `value` to Ruby and then to `T`. This makes a [`Value`](crate::Value) from Rust data, and reads one.
    pub fn convert<T: FromRuby>(&mut self, value: impl IntoRuby) -> Result<T, Error> {
        self.enter_aside(|context| context.convert(value))
    }

    /// Replaces the limits on the fuel and the time of each later call. The memory limit stays.
    pub fn set_limits(&mut self, limits: Limits) {
        let own = self.inner.limits_mut();
        (own.fuel, own.timeout) = (limits.fuel, limits.timeout);
    }

    /// Replaces the [memory limit](Builder::memory_limit), or with `None` removes it.
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.inner.limits_mut().memory = bytes;
    }

    /// What the last call has used: the last `run`, `eval`, `call` or `resume` of any kind, even if it failed or its
    /// future was dropped.
    pub fn usage(&self) -> Usage {
        self.kept_usage.unwrap_or_else(|| {
            let inlay_vm::Usage { fuel, memory, peak_memory } = self.inner.usage();
            Usage { fuel, memory, peak_memory }
        })
    }

    /// A handle with which another thread can stop this VM's scripts.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.interrupt.clone()
    }
}

impl fmt::Debug for Vm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vm").finish_non_exhaustive()
    }
}
