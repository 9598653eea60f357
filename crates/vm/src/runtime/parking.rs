//! Calls that can be *parked*: left in the middle, so that the host's executor has its thread back.
//!
//! Such a call runs on a native stack of its own, which stands in for the host's as the main fiber's. Another fiber
//! first switches to the hub, which is on that stack, so a parked call is always one suspended coroutine.
//!
//! Invariant: nothing else runs in a VM while its call is parked. Whatever enters it abandons that call first.
//!
//! # Why a parked call is `Send`
//!
//! It may go on on another thread, and the compiler cannot check the frames that it has suspended. They are sound to
//! move because:
//!
//! - None is the host's. The job is `Send + 'static`, arguments and results are converted before and after it on the
//!   poller's own stack, and [`Vm::can_park`] refuses while a host function or foreign code is under way. All that waits
//!   of the host's is a future, which is `Send` and is not being polled.
//! - The others are those of the VM and its libraries, which a suspended fiber has too. They refer only to the VM,
//!   which moves with them, and hold no lock across a safepoint.
//! - None relies on a thread-local. Those of the parser, SQLite and OpenSSL are set and used with no safepoint between,
//!   or in foreign code. The bounds of the running stack are noted anew by each poll, through a function that is never
//!   inlined, so that no frame keeps that variable's address.

use std::cell::{Cell, RefCell};
use std::task::{Poll, Waker};
use std::time::Duration;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use inlay_os::Alarm;

use super::limits::meter::SLICE;
use super::vm::{OWN_NATIVE_ROOM, Vm};
use super::watch::Activity;
use crate::class::{Cx, Result};
use crate::code::{Bounds, FiberState, native_room};
use crate::value::{Raw, Value};

/// How much fuel a call spends before it lets the executor's other tasks run.
const FUEL_PER_TURN: u64 = 4 * SLICE;

/// What a call that can be parked does.
pub type Job = Box<dyn for<'s> FnOnce(&mut Cx<'s>) -> Result<Value<'s>> + Send>;

/// When a parked call wants to be polled again.
#[derive(Clone, Copy)]
enum Until {
    AtOnce,
    /// When its waker is used, or after so long.
    Woken(Option<Duration>),
}

struct ParkedCall {
    coroutine: Coroutine<(), Until, Result<Raw>>,
    bounds: Bounds,
}

#[derive(Default)]
pub(crate) struct Parking {
    /// The call, while it is parked or has not begun.
    call: RefCell<Option<ParkedCall>>,
    /// The last call's stack.
    spare: Cell<Option<DefaultStack>>,
    /// Present from the start of the job to its end.
    yielder: Cell<Option<*const Yielder<(), Until>>>,
    /// What a fiber has switched to the hub for.
    request: Cell<Option<Until>>,
    waker: RefCell<Option<Waker>>,
    alarm: RefCell<Alarm>,
    /// The fuel that had been used when this turn began.
    turn_began: Cell<u64>,
    /// Whether the clock has been seen to tick in this turn, in work that its fuel does not stand for.
    pub is_late: Cell<bool>,
    /// Whether a call has begun and has not been ended.
    is_open: Cell<bool>,
    pub is_abandoned: Cell<bool>,
}

impl Vm {
    /// Begins a call that can be parked, under fresh limits. `prepare` must [give it its job](Cx::set_job), or fail.
    pub fn begin_call<E>(
        &mut self,
        prepare: impl for<'s> FnOnce(&mut Cx<'s>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.abandon_call();
        self.start_metering();
        self.parking.is_open.set(true);
        let outcome = self.on_ample_stack(prepare);
        if outcome.is_err() {
            self.abandon_call();
        }
        outcome
    }

    fn take_job(&self, job: Job) -> Result<()> {
        let stack = self.parking.spare.take().map_or_else(|| DefaultStack::new(OWN_NATIVE_ROOM), Ok);
        let stack = stack.map_err(|_| self.out_of_memory())?;
        let (vm, bounds): (*const Vm, _) = (self, Bounds::of(&stack));
        let coroutine = Coroutine::with_stack(stack, move |yielder: &Yielder<(), Until>, ()| {
            // SAFETY: the VM stays in its box, and abandons its call before it is dropped.
            let vm = unsafe { &*vm };
            vm.stack.set_native_room(native_room());
            vm.parking.yielder.set(Some(yielder));
            let outcome = Cx::new(vm).scope(|cx| job(cx).map(Value::raw));
            vm.parking.yielder.set(None);
            outcome
        });
        self.parking.turn_began.set(0);
        self.parking.call.replace(Some(ParkedCall { coroutine, bounds }));
        Ok(())
    }

    /// Runs the call until it is parked, and then sees to it that `waker` is used. If it ends instead, `finish` is
    /// given its outcome, still under its limits.
    ///
    /// # Panics
    /// If no call has begun.
    pub fn poll_call<R>(
        &mut self,
        waker: &Waker,
        finish: impl for<'s> FnOnce(&mut Cx<'s>, Result<Value<'s>>) -> R,
    ) -> Poll<R> {
        if !self.parking.waker.get_mut().as_ref().is_some_and(|known| known.will_wake(waker)) {
            *self.parking.waker.get_mut() = Some(waker.clone());
            self.parking.alarm.get_mut().cancel();
        }
        match self.resume_call() {
            CoroutineResult::Yield(Until::AtOnce) => waker.wake_by_ref(),
            CoroutineResult::Yield(Until::Woken(time)) => {
                if let Some(time) = time.into_iter().chain(Cx::new(self).time_left()).min() {
                    self.parking.alarm.get_mut().ring_within(time, waker);
                }
            }
            CoroutineResult::Return(outcome) => {
                let result = self.on_ample_stack(|cx| finish(cx, outcome.map(|value| cx.keep(value))));
                self.end_call();
                return Poll::Ready(result);
            }
        }
        Poll::Pending
    }

    fn resume_call(&self) -> CoroutineResult<Until, Result<Raw>> {
        let mut call = self.parking.call.take().expect("a call has begun");
        self.parking.is_late.set(false);
        self.forget_ticks();
        let outcome = call.bounds.during(|| call.coroutine.resume(()));
        if call.coroutine.done() {
            self.parking.spare.set(Some(call.coroutine.into_stack()));
        } else {
            self.parking.call.replace(Some(call));
        }
        outcome
    }

    /// Stops the call that has begun and not ended, if there is one, as a limit would.
    #[inline]
    pub fn abandon_call(&mut self) {
        if self.parking.is_open.get() {
            self.unwind_call();
        }
    }

    #[cold]
    fn unwind_call(&mut self) {
        if self.parking.call.get_mut().as_ref().is_some_and(|call| call.coroutine.started()) {
            // It cannot be parked again, so it runs to its end.
            self.parking.is_abandoned.set(true);
            self.resume_call();
        }
        self.end_call();
    }

    fn end_call(&mut self) {
        let spare = self.parking.spare.take();
        self.parking = Parking { spare: Cell::new(spare), ..Parking::default() };
        self.stack.take_unwinding();
        self.on_ample_stack(|cx| cx.vm().finish_metering());
    }

    /// Whether the running call can be parked here. The module's header says why not under a host function.
    pub(crate) fn can_park(&self) -> bool {
        self.parking.yielder.get().is_some()
            && !self.parking.is_abandoned.get()
            && self.fibers.host_calls.get() == 0
            && !self.fibers.is_ending.get()
            && Cx::new(self).halted().is_none()
    }

    /// Lets the executor's other tasks run, if this call has had its turn. No Ruby runs and no object moves.
    #[inline]
    pub(crate) fn park_after_turn(&self, fuel_used: u64) {
        let is_spent = || fuel_used.saturating_sub(self.parking.turn_began.get()) >= FUEL_PER_TURN;
        if self.can_park() && (self.parking.is_late.get() || is_spent()) {
            self.park(Until::AtOnce);
        }
    }

    fn park(&self, until: Until) {
        self.parking.turn_began.set(self.fuel_before_slice());
        self.parking.request.set(Some(until));
        match self.fibers.running() {
            Some(fiber) => _ = self.switch_fiber(fiber, FiberState::Running, Ok(Raw::NIL)),
            None => self.park_if_asked(),
        }
    }

    /// Parks the call if a fiber has asked for that. It runs on the main fiber's native stack.
    #[inline]
    pub(super) fn park_if_asked(&self) {
        if let Some(until) = self.parking.request.take() {
            let yielder = self.parking.yielder.get().expect("only a call that can be parked asks");
            // SAFETY: the yielder lives on the call's native stack, which is the one running.
            unsafe { &*yielder }.suspend(until);
            self.sample_after(Activity::Waiting);
        }
    }
}

impl Cx<'_> {
    /// Sets what the call that is [beginning](Vm::begin_call) does when it is polled.
    pub fn set_job(&self, job: Job) -> Result<()> {
        self.vm().take_job(job)
    }

    /// Whether the host's call is asynchronous, and can give its thread back here.
    pub fn can_park_call(&self) -> bool {
        self.vm().can_park()
    }

    /// Lends the waker of the host's task, if its call can be parked.
    pub fn with_waker<R>(&self, action: impl FnOnce(&Waker) -> R) -> Option<R> {
        self.vm().parking.waker.borrow().as_ref().filter(|_| self.can_park_call()).map(action)
    }

    /// Parks the call, if it can be, until its waker is used or `time` is over. It may go on sooner.
    pub fn park_call(&mut self, time: Option<Duration>) -> Result<()> {
        if self.can_park_call() {
            self.vm().park(Until::Woken(time));
        }
        self.check_clock()
    }
}
