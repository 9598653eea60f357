//! A VM, and the host's outer calls into it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use inlay_corelib::{class, host};
use inlay_vm::Visibility;

use crate::panics::Panics;
use crate::{
    Arguments, Block, Builder, ClassBuilder, Context, Error, FromRuby, HostFunction, HostType, IntoRuby, Script,
    function,
};

/// One Ruby world, with its own heap, classes and globals. It can move to another thread between calls.
///
/// Each call starts with full fuel and time, and has written what the script printed by the time it returns. The VM
/// stays usable after any [`Error`].
pub struct Vm {
    pub(crate) inner: Box<inlay_vm::Vm>,
    pub(crate) panics: Panics,
    pub(crate) interrupt: InterruptHandle,
}

/// Stops a [`Vm`]'s script from another thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle(pub(crate) Arc<AtomicBool>);

impl InterruptHandle {
    /// Stops the running call as a limit would, or the next one that runs Ruby if none is running.
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Vm {
    /// The default settings, to be changed and then built.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn enter<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        let result = self.inner.enter(|cx| {
            let main = cx.main();
            let result = body(&mut Context::new(cx.reborrow(), main));
            let flushed = host::flush(cx).map_err(|error| Error::new("IOError", error.to_string()));
            result.and_then(|value| flushed.map(|()| value))
        });
        self.panics.resume();
        result
    }

    /// Runs a compiled file. The methods, constants and globals that it defines stay, and its local variables do not.
    pub fn run(&mut self, script: &Script) -> Result<(), Error> {
        self.enter(|context| context.attempt(|cx| cx.run_file(Arc::clone(&script.0)).map(drop)))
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
        self.enter(|context| context.convert(value))
    }

    /// Defines a top-level method, as `def` would. The VM keeps `function` until it is dropped itself.
    ///
    /// ```
    /// use inlay::{Block, Context, Error, Rest};
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_function("total", |Rest(prices): Rest<u32>| prices.into_iter().map(u64::from).sum::<u64>())?;
    /// vm.define_function("twice", |context: &mut Context, start: i64, block: Block| -> Result<i64, Error> {
    ///     let once: i64 = context.call_block(&block, (start,))?;
    ///     context.call_block(&block, (once,))
    /// })?;
    /// assert_eq!(vm.eval::<i64>("twice(total(1, 2)) { it * 10 }")?, 300);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn define_function<P, R: IntoRuby + 'static>(
        &mut self,
        name: &str,
        function: impl HostFunction<P, R>,
    ) -> Result<(), Error> {
        let body = function::body(function, false, |cx, _, output| output.make(cx));
        self.enter(|context| {
            context.attempt(|cx| {
                let name = cx.intern(name.as_bytes())?;
                cx.module(class::OBJECT).define_host_method(cx, name, Visibility::Private, body);
                Ok(())
            })
        })
    }

    /// Starts to define a top-level class whose instances each hold a `T`.
    ///
    /// ```
    /// struct Money(i64);
    /// impl inlay::HostType for Money {}
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_class::<Money>("Money")
    ///     .constructor(|cents: i64| Money(cents))
    ///     .method("+", |a: &Money, b: &Money| Money(a.0.saturating_add(b.0)))
    ///     .method("cents", |money: &Money| money.0)
    ///     .finish()?;
    /// assert_eq!(vm.eval::<i64>("(Money.new(5) + Money.new(7)).cents")?, 12);
    /// # Ok::<(), inlay::Error>(())
    /// ```
    pub fn define_class<T: HostType>(&mut self, name: &str) -> ClassBuilder<'_, T> {
        ClassBuilder::new(self, name)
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
