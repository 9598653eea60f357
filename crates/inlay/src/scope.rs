//! Lending the host's data to scripts for a while.

use std::fmt;
use std::ops::{Deref, DerefMut};

use inlay_vm::{Lender, lending};

use crate::{Error, HostType, Value, Vm, instance};

/// A [`Vm`] that can be lent data which outlives `'env`. See [`Vm::scope`].
pub struct Scope<'scope, 'env> {
    vm: &'scope mut Vm,
    lender: &'scope Lender<'env>,
}

impl Vm {
    /// Runs `body`, which can lend data to scripts. Once it has ended, any use of that data is a `RuntimeError`.
    ///
    /// ```
    /// struct World(u32);
    /// impl inlay::HostType for World {}
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.define_class::<World>("World").method("grow", |world: &mut World| world.0 += 1).finish()?;
    /// vm.eval::<()>("def tick(world) = ($kept = world).grow")?;
    /// let mut world = World(0);
    /// vm.scope(|scope| {
    ///     let lent = scope.lend(&mut world)?;
    ///     scope.call::<()>("tick", (lent,))
    /// })?;
    /// assert_eq!(world.0, 1);
    /// assert!(vm.eval::<()>("$kept.grow").is_err());
    /// # Ok::<(), inlay::Error>(())
    /// ```
    pub fn scope<'env, R>(&mut self, body: impl FnOnce(&mut Scope<'_, 'env>) -> R) -> R {
        lending(|lender| body(&mut Scope { vm: self, lender }))
    }
}

impl<'env> Scope<'_, 'env> {
    /// A new instance of the class of `T`, which stands for `data` until the scope ends.
    pub fn lend<T: HostType>(&mut self, data: &'env mut T) -> Result<Value, Error> {
        let place = self.lender.lend(data);
        self.vm.attend(|cx| {
            let object = cx.allocate(instance::class_of::<T>(cx)?)?;
            instance::lend(cx, object, place)?;
            Ok(Value::new(cx, object))
        })
    }

    /// Has `object`, which an earlier [`lend`](Self::lend) gave, stand for `data` until the scope ends.
    ///
    /// This is for scripts that keep it from one scope to the next, as a paused [`Coroutine`](crate::Coroutine) may.
    pub fn lend_again<T: HostType>(&mut self, object: &Value, data: &'env mut T) -> Result<(), Error> {
        let place = self.lender.lend(data);
        self.vm.attend(|cx| instance::lend(cx, object.get_pinned(cx)?, place))
    }
}

impl Deref for Scope<'_, '_> {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        self.vm
    }
}

impl DerefMut for Scope<'_, '_> {
    fn deref_mut(&mut self) -> &mut Vm {
        self.vm
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
