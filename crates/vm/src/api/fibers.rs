//! Ruby's rules for switching fibers, and what a scheduler needs to build threads on them.
//!
//! A thread is a fiber with no root, and all the fibers that are made while it runs.

use crate::class::{Cx, Error, Result};
use crate::code::{FiberBody, FiberState, Message, Unwinding};
use crate::object::{Fiber, Gc, Proc};
use crate::runtime::{Call, TraceLine};
use crate::value::{FIBER_ERROR, RUNTIME_ERROR, Raw, THREAD_ERROR, Value};

impl Fiber<'_> {
    fn body(self) -> Gc<FiberBody> {
        self.value().cast().expect("the view is of this kind")
    }

    fn state(self) -> FiberState {
        self.body().state.get()
    }

    pub fn initialize(self, cx: &mut Cx<'_>, block: Proc<'_>) -> Result<()> {
        if self.state() != FiberState::Uninitialized {
            return Err(cx.runtime_error("cannot initialize twice"));
        }
        self.body().block.set(block.value().raw());
        self.body().root.set(Some(cx.vm().current_fiber().thread()));
        self.body().state.set(FiberState::Created);
        cx.vm().touch(self.0);
        Ok(())
    }

    /// `created`, `suspended`, `resumed` or `terminated`.
    pub fn status(self, _cx: &Cx<'_>) -> &'static str {
        match self.state() {
            FiberState::Uninitialized | FiberState::Created => "created",
            FiberState::Running => "resumed",
            FiberState::Yielded | FiberState::Resuming | FiberState::Transferred | FiberState::Paused => "suspended",
            FiberState::Ended => "terminated",
        }
    }

    pub fn is_alive(self, _cx: &Cx<'_>) -> bool {
        self.state() != FiberState::Ended
    }

    /// The first fiber of its thread.
    pub fn root<'s>(self, cx: &Cx<'s>) -> Fiber<'s> {
        cx.keep_fiber(self.body().thread())
    }

    /// Where it is, unless it has ended.
    pub fn backtrace<'s>(self, cx: &Cx<'s>) -> Option<Vec<TraceLine<'s>>> {
        let trace = cx.vm().with_stack_of(self.body(), |stack| cx.vm().trace_of(stack, 0));
        self.is_alive(cx).then(|| trace.map_or_else(Vec::new, |trace| cx.trace_lines(trace.as_slice())))
    }

    fn check_thread(self, cx: &Cx<'_>) -> Result<()> {
        match self.state() {
            FiberState::Uninitialized => Err(cx.error(FIBER_ERROR, "uninitialized Fiber")),
            _ if self.body().thread() != cx.vm().current_fiber().thread() => {
                Err(cx.error(FIBER_ERROR, "fiber called across threads"))
            }
            _ if self.body().innermost().state.get() == FiberState::Paused => {
                Err(cx.error(FIBER_ERROR, "the host has paused this fiber"))
            }
            _ => Ok(()),
        }
    }

    fn check_resumable(self, cx: &Cx<'_>) -> Result<()> {
        let refusal = match self.state() {
            FiberState::Uninitialized | FiberState::Created | FiberState::Yielded | FiberState::Paused => {
                return self.check_thread(cx);
            }
            FiberState::Ended => "attempt to resume a terminated fiber",
            FiberState::Running => "attempt to resume the current fiber",
            _ if self.body().resumer.get().is_some() => "attempt to resume a resumed fiber (double resume)",
            FiberState::Resuming => "attempt to resume a resuming fiber",
            FiberState::Transferred => "attempt to resume a transferring fiber",
        };
        Err(cx.error(FIBER_ERROR, refusal))
    }

    /// The arguments as the message for its block, or as the value of its `yield` or `transfer`.
    fn message(self, cx: &Cx<'_>, call: Call<'_>) -> Result<Raw> {
        if self.state() == FiberState::Created {
            cx.vm().start_fiber(self.body(), call.has_keywords)?;
        }
        Ok(match call.arguments {
            [] => Raw::NIL,
            &[only] if self.state() != FiberState::Created => only.raw(),
            several => cx.vm().array(several).value(),
        })
    }

    /// Runs the fiber until it yields or ends.
    pub fn resume<'s>(self, cx: &mut Cx<'s>, call: Call<'_>) -> Result<Value<'s>> {
        self.check_resumable(cx)?;
        cx.receive(cx.vm().resume_fiber(self.body(), Ok(self.message(cx, call)?)))
    }

    /// For the host's outer call: runs the fiber until it yields or ends, or gives `None` once it has spent `fuel`. One
    /// that has been paused in that way goes on, and ignores `call`.
    pub fn resume_on_budget<'s>(self, cx: &mut Cx<'s>, call: Call<'_>, fuel: u64) -> Result<Option<Value<'s>>> {
        let is_paused = || self.body().innermost().state.get() == FiberState::Paused;
        let mut message = Raw::NIL;
        if !is_paused() {
            self.check_resumable(cx)?;
            message = self.message(cx, call)?;
        }
        let value = cx.receive(cx.vm().run_on_budget(self.body(), message, fuel))?;
        Ok((!is_paused()).then_some(value))
    }

    /// Runs the fiber, until some fiber transfers back.
    pub fn transfer<'s>(self, cx: &mut Cx<'s>, call: Call<'_>) -> Result<Value<'s>> {
        self.check_thread(cx)?;
        let refusal = match self.state() {
            FiberState::Running => return self.message(cx, call).map(|value| cx.keep(value)),
            FiberState::Resuming => "attempt to transfer to a resuming fiber",
            FiberState::Yielded => "attempt to transfer to a yielding fiber",
            FiberState::Ended => "dead fiber called",
            _ if !cx.can_switch() => "can't transfer across a host function",
            _ => {
                return cx.receive(cx.vm().switch_fiber(
                    self.body(),
                    FiberState::Transferred,
                    Ok(self.message(cx, call)?),
                ));
            }
        };
        Err(cx.error(FIBER_ERROR, refusal))
    }

    /// Has a suspended fiber unwind from where it stands.
    fn send_unwinding<'s>(self, cx: &mut Cx<'s>, unwinding: Unwinding) -> Result<Value<'s>> {
        match self.state() {
            FiberState::Yielded => cx.receive(cx.vm().resume_fiber(self.body(), Err(unwinding))),
            FiberState::Running => cx.receive(Err(unwinding)),
            _ if cx.can_switch() => {
                cx.receive(cx.vm().switch_fiber(self.body(), FiberState::Transferred, Err(unwinding)))
            }
            _ => Err(cx.error(FIBER_ERROR, "can't transfer across a host function")),
        }
    }

    /// Raises `exception` in the fiber, or in the one that it is waiting for.
    pub fn raise<'s>(self, cx: &mut Cx<'s>, exception: Value<'_>) -> Result<Value<'s>> {
        self.check_thread(cx)?;
        match self.state() {
            FiberState::Created => Err(cx.error(FIBER_ERROR, "cannot raise exception on unborn fiber")),
            FiberState::Ended => Err(cx.error(FIBER_ERROR, "dead fiber called")),
            _ => cx.keep_fiber(self.body().innermost()).send_unwinding(cx, Unwinding::Raise(exception.raw())),
        }
    }

    /// Ends the fiber, running its `ensure` clauses. One that is waiting for another ends when it next runs, and as in
    /// Ruby the other gets a `RuntimeError` meanwhile.
    pub fn kill(self, cx: &mut Cx<'_>) -> Result<()> {
        self.check_thread(cx)?;
        match self.state() {
            _ if self.body().root.get().is_none() => return Err(cx.error(FIBER_ERROR, "can't kill a root fiber")),
            FiberState::Created | FiberState::Ended => self.body().state.set(FiberState::Ended),
            FiberState::Resuming if self.body().is_killed.replace(true) => {}
            FiberState::Resuming => {
                let error = cx.runtime_error("unhandled exception");
                let exception = cx.rescue(error, RUNTIME_ERROR)?;
                self.raise(cx, exception)?;
            }
            _ => drop(self.send_unwinding(cx, Unwinding::Throw { tag: self.value().raw(), value: Raw::NIL })?),
        }
        Ok(())
    }
}

impl<'s> Cx<'s> {
    /// Goes on after a switch back to this fiber.
    fn receive(&self, message: Message) -> Result<Value<'s>> {
        let vm = self.vm();
        if let Some(fiber) = vm.fibers.running()
            && fiber.is_killed.take()
            && !matches!(message, Err(Unwinding::Halt(_) | Unwinding::Throw { .. }))
        {
            return Err(self.unwind_to(fiber.value()));
        }
        match message {
            Ok(value) => Ok(self.keep(value)),
            Err(Unwinding::Raise(exception)) => Err(vm.raise(exception, 0)),
            Err(unwinding) => Err(vm.stack.unwind(unwinding)),
        }
    }

    /// A fiber for the host to [run on a budget](Fiber::resume_on_budget).
    pub fn new_coroutine(&mut self, block: Proc<'_>) -> Result<Fiber<'s>> {
        let fiber = self.keep_fiber(self.vm().new_fiber());
        fiber.body().is_hosts.set(true);
        fiber.initialize(self, block)?;
        fiber.body().root.set(Some(self.vm().main_fiber()));
        Ok(fiber)
    }

    /// `Fiber.current`
    pub fn current_fiber(&self) -> Fiber<'s> {
        self.keep_fiber(self.vm().current_fiber())
    }

    /// The fiber that runs on the host's own stack, which is the root of the main thread.
    pub fn main_fiber(&self) -> Fiber<'s> {
        self.keep_fiber(self.vm().main_fiber())
    }

    /// `Fiber.yield(value)`
    pub fn yield_fiber(&mut self, value: Value<'_>) -> Result<Value<'s>> {
        let fiber = self.vm().current_fiber();
        if self.vm().fibers.held.get() == Some(fiber) {
            return Err(self.error(FIBER_ERROR, "can't yield across a host function"));
        }
        let not_resumed = || self.error(FIBER_ERROR, "attempt to yield on a not resumed fiber");
        let resumer = fiber.resumer.take().ok_or_else(not_resumed)?;
        self.receive(self.vm().switch_fiber(resumer, FiberState::Yielded, Ok(value.raw())))
    }

    /// Whether control may go to a fiber that need not return to this one.
    pub fn can_switch(&self) -> bool {
        self.vm().fibers.held.get().is_none()
    }

    /// Whether a host function is under way.
    pub fn is_under_host(&self) -> bool {
        self.vm().fibers.host_calls.get() > 0
    }

    /// Whether the running fiber is being unwound for good, so that it must not wait for anything.
    pub fn is_stopping(&self) -> bool {
        self.halted().is_some() || self.vm().fibers.is_ending.get()
    }

    /// The root fiber of a new thread. `body` must end by returning the fiber to go on with.
    pub fn new_thread(&self, body: Proc<'_>) -> Result<Fiber<'s>> {
        let fiber = self.vm().new_fiber();
        fiber.block.set(body.value().raw());
        self.vm().start_fiber(fiber, false)?;
        fiber.state.set(FiberState::Transferred);
        Ok(self.keep_fiber(fiber))
    }

    /// Goes on in `fiber`, which is where another thread stopped, until some thread switches back.
    pub fn switch_thread(&mut self, fiber: Fiber<'_>) -> Result<()> {
        if !self.can_switch() || fiber.state() != FiberState::Transferred {
            return Err(self.error(THREAD_ERROR, "can't switch threads across a host function"));
        }
        self.receive(self.vm().switch_fiber(fiber.body(), FiberState::Transferred, Ok(Raw::NIL))).map(drop)
    }

    /// Like `throw`, but also out of fibers: the `catch` may be in any that is waiting for this one.
    pub fn unwind_to(&self, tag: Value<'_>) -> Error {
        self.vm().stack.unwind(Unwinding::Throw { tag: tag.raw(), value: Raw::NIL })
    }
}
