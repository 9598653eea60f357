//! Giving scripts the host's functions, classes, constants and errors.

use inlay_corelib::class::{OBJECT, STANDARD_ERROR};
use inlay_vm::{HostFn, Visibility};

use crate::body::{self, Awaiting, Returning};
use crate::names::{self, Known, KnownError};
use crate::{ClassBuilder, Error, HostFunction, HostType, IntoRuby, Vm};

/// Definitions. A name may be a path, such as `Game::Vec2`, and each missing part of that is made a module.
impl Vm {
    /// Defines a top-level method, as `def` would, or with a name such as `Game.roll` a method of that module or class.
    /// The VM keeps `function` until it is dropped itself.
    ///
    /// ```
    /// use inlay::{Block, Context, Error, Rest};
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_function("Shop.total", |Rest(prices): Rest<u32>| prices.into_iter().map(u64::from).sum::<u64>())?;
    /// vm.define_function("twice", |context: &mut Context, start: i64, block: Block| -> Result<i64, Error> {
    ///     let once: i64 = context.call_block(&block, (start,))?;
    ///     context.call_block(&block, (once,))
    /// })?;
    /// assert_eq!(vm.eval::<i64>("twice(Shop.total(1, 2)) { it * 10 }")?, 300);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn define_function<P, R: IntoRuby + 'static>(
        &mut self,
        name: &str,
        function: impl HostFunction<P, R>,
    ) -> Result<(), Error> {
        self.define_body(name, body::new(function, false, Returning))
    }

    /// As [`define_function`](Self::define_function), for a function that returns a future.
    ///
    /// To a script it is an ordinary method. The Ruby thread that calls it waits, and the others run. That works in any
    /// [async call](Self::call_async), but not in a plain one or inside another host function, where it raises a
    /// `RuntimeError`. If the script is stopped meanwhile, the future is dropped.
    ///
    /// ```
    /// # async fn example() -> Result<(), inlay::Error> {
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_async_function("fetch", |key: String| async move { key.len() })?;
    /// assert_eq!(vm.eval_async::<usize>("fetch('abc')").await?, 3);
    /// # Ok(()) }
    /// ```
    pub fn define_async_function<P, R>(&mut self, name: &str, function: impl HostFunction<P, R>) -> Result<(), Error>
    where
        R: Future<Output: IntoRuby> + Send + 'static,
    {
        self.define_body(name, body::new(function, false, Awaiting))
    }

    fn define_body(&mut self, name: &str, body: Box<dyn HostFn>) -> Result<(), Error> {
        self.attend(|cx| {
            let (owner, name, visibility) = match name.rsplit_once('.').filter(|_| name.starts_with(char::is_uppercase))
            {
                Some((path, name)) => {
                    let module = names::module_at(cx, path)?;
                    (cx.singleton_class(module)?, name, Visibility::Public)
                }
                None => (cx.module(OBJECT), name, Visibility::Private),
            };
            let name = cx.intern(name.as_bytes())?;
            owner.define_host_method(cx, name, visibility, body);
            Ok(())
        })
    }

    /// Starts to define a class whose instances each hold a `T`.
    ///
    /// ```
    /// #[derive(Clone, PartialEq)]
    /// struct Money(i64);
    /// impl inlay::HostType for Money {}
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_class::<Money>("Shop::Money")
    ///     .constructor(|cents: i64| Money(cents))
    ///     .method("+", |a: &Money, b: &Money| Money(a.0.saturating_add(b.0)))
    ///     .cloneable()
    ///     .equality()
    ///     .finish()?;
    /// assert!(vm.eval::<bool>("five = Shop::Money.new(5); five + five.dup == Shop::Money.new(10)")?);
    /// # Ok::<(), inlay::Error>(())
    /// ```
    pub fn define_class<T: HostType>(&mut self, name: &str) -> ClassBuilder<'_, T> {
        ClassBuilder::new(self, name)
    }

    /// Defines a constant.
    ///
    /// # Errors
    /// If the name is taken, or is not that of a constant.
    pub fn define_constant(&mut self, name: &str, value: impl IntoRuby) -> Result<(), Error> {
        self.attend(|cx| {
            let ((owner, name), value) = (names::vacant(cx, name)?, value.make(cx)?);
            owner.set_constant(cx, name, value)
        })
    }

    /// Defines a subclass of `StandardError`, which is raised when a host function returns an `E`. If no script rescues
    /// it, [`Error::downcast_ref`] gives the `E` back.
    ///
    /// # Errors
    /// If the name is taken, or is not that of a constant.
    pub fn define_error<E: std::error::Error + Send + Sync + 'static>(&mut self, name: &str) -> Result<(), Error> {
        self.attend(|cx| {
            let ((owner, name), class) = (names::vacant(cx, name)?, cx.new_class(cx.module(STANDARD_ERROR))?);
            names::keep(cx, class)?;
            owner.set_constant(cx, name, class)?;
            cx.state::<Known>().errors.push(KnownError { is_one: |error| error.is::<E>(), class: class.id() });
            Ok(())
        })
    }
}
