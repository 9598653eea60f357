//! Scripts that run a little at a time.

use crate::{Arguments, Block, Error, FromRuby, Value, Vm};

/// A block that runs in a Fiber of its own, and that is paused when it has spent the fuel that it was given.
///
/// Dropping it frees the Fiber at a later collection, and runs none of its `ensure` clauses.
///
/// ```
/// use inlay::{Block, Step, Vm};
///
/// let mut vm = Vm::builder().build()?;
/// let block: Block = vm.eval("proc { |limit| Fiber.yield(0); sum = 0; limit.times { sum += it }; sum }")?;
/// let mut counting = vm.coroutine(&block)?;
/// assert_eq!(counting.resume(&mut vm, (1000,), 100)?, Step::Yielded(0));
/// assert_eq!(counting.resume::<i64>(&mut vm, (), 100)?, Step::Paused);
/// assert_eq!(counting.resume(&mut vm, (), 10_000)?, Step::Done(499_500));
/// # Ok::<(), inlay::Error>(())
/// ```
#[derive(Debug)]
pub struct Coroutine(Value);

/// How far a [`Coroutine`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step<T> {
    /// It has spent its fuel, and will go on from there.
    Paused,
    /// It has passed this to `Fiber.yield`.
    Yielded(T),
    /// It has ended with this value.
    Done(T),
}

impl Vm {
    /// A coroutine that will run `block`.
    pub fn coroutine(&mut self, block: &Block) -> Result<Coroutine, Error> {
        self.attend(|cx| {
            let fiber = cx.new_coroutine(block.get(cx)?)?;
            Ok(Coroutine(Value::new(cx, fiber.value())))
        })
    }
}

impl Coroutine {
    /// Runs it until it yields, ends, or has spent `fuel`. This is a call like any other, so the VM's limits hold too.
    ///
    /// As with `Fiber#resume`, `arguments` go to the block at first, and later are the value of `Fiber.yield`. After a
    /// pause they are ignored.
    ///
    /// A built-in method that has begun may overdraw `fuel`, and a native one runs to its end. Nothing pauses inside a
    /// host function or in another Ruby thread: after a million more fuel there, the coroutine is stopped.
    ///
    /// # Errors
    /// What the block raises or is stopped by, which ends it. Resuming one that has ended is a `FiberError`.
    pub fn resume<T: FromRuby>(&mut self, vm: &mut Vm, arguments: impl Arguments, fuel: u64) -> Result<Step<T>, Error> {
        vm.enter(|context| {
            context.attempt(|cx| {
                let fiber = self.0.get_pinned(cx)?.as_fiber().expect("a coroutine's handle holds a Fiber");
                let arguments = arguments.spread(cx)?;
                let Some(value) = fiber.resume_on_budget(cx, arguments.as_call(), fuel)? else {
                    return Ok(Step::Paused);
                };
                let step = if fiber.is_alive(cx) { Step::Yielded } else { Step::Done };
                crate::convert::read(cx, value).map(step)
            })
        })
    }
}
