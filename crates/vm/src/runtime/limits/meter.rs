//! The limits on a script, and the safepoints at which they are checked.
//!
//! The heap's countdown is also the fuel. It runs in short slices, and each slice ends with a *look*: at the clock, at
//! the interrupt flag, at memory, and at whatever the core library has waiting. Native work is charged to the same
//! countdown (see `work`), and memory as it grows (see `memory`).

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::clock::{Deadline, Ticks};
use super::memory::Account;
use super::shelter::Shelter;
use super::work::NANOSECONDS_PER_FUEL;
use crate::class::{Cx, Error, Result};
use crate::code::{Halt, Unwinding};
use crate::runtime::backtrace_line::Location;
use crate::runtime::vm::Vm;

/// Safepoints between two looks. With the look that makes a prime, so looks fall on every part of a loop.
pub(crate) const SLICE: u64 = 4098;
/// Compiled code is not run on less fuel than this.
const LAST_FUEL: u64 = 3 * SLICE;
/// The safepoints that the core library has to clean up in after a halt, before it is halted again.
const GRACE: u32 = 100_000;

/// What a script may use. Fuel and time start afresh at each [`Vm::enter`].
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub fuel: Option<u64>,
    pub timeout: Option<Duration>,
    pub memory: Option<usize>,
    /// Another thread sets it to stop the script.
    pub interrupt: Arc<AtomicBool>,
}

/// What the host's last call has used.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub fuel: u64,
    pub memory: usize,
    pub peak_memory: usize,
}

/// An amount of used fuel at which something happens. By default it is never reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark(u64);

impl Default for Mark {
    fn default() -> Self {
        Mark(u64::MAX)
    }
}

#[derive(Default)]
pub(crate) struct Meter {
    pub(super) limits: Limits,
    /// Where the script is stopped, and where the fiber that runs on a budget is paused.
    stop: Cell<Mark>,
    pause: Cell<Mark>,
    /// Fuel used before the running slice.
    pub(super) used: Cell<u64>,
    slice: Cell<u64>,
    /// Nanoseconds of native work that are not yet in `used`.
    pub(super) unsettled: Cell<u64>,
    pub(super) deadline: Cell<Option<Deadline>>,
    pub(super) ticks: Ticks,
    /// While something waits for a script's safepoint: how many others may pass before the next look.
    passing: Cell<u64>,
    /// Whether the slice has been cut short only for the call to be parked.
    only_parks: Cell<bool>,
    pub(super) halted: Cell<Option<Halt>>,
    /// Where the script was when it was halted.
    halted_at: RefCell<Vec<Location>>,
    grace: Cell<u32>,
    pub(super) account: Account,
    pub(super) shelter: Shelter,
    periodic_task: Cell<Option<PeriodicTask>>,
}

/// Work that the core library does at each look: running traps and switching threads.
#[derive(Clone, Copy)]
pub struct PeriodicTask {
    /// Whether there is any to do. It runs no Ruby, and looks at no frame.
    pub is_due: fn(&Cx<'_>) -> bool,
    pub attend: fn(&mut Cx<'_>, Moment) -> Result<()>,
}

/// When a periodic task is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// At a safepoint in a script.
    Script,
    /// At a safepoint in the core library's Ruby, or at a poll in a native method.
    BuiltIn,
    /// The host's call has been halted, and all other threads have been unwound.
    Halted,
}

impl Vm {
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.meter.limits
    }

    pub fn usage(&self) -> Usage {
        self.note_peak_memory(0);
        Usage { fuel: self.fuel_used(), memory: self.memory_used(), peak_memory: self.meter.account.peak.get() }
    }

    /// It is never more than the limit, since what comes after that is only cleaning up.
    fn fuel_used(&self) -> u64 {
        self.end_slice();
        let unsettled = self.meter.unsettled.get() / NANOSECONDS_PER_FUEL;
        self.meter.used.get().saturating_add(unsettled).min(self.meter.stop.get().0)
    }

    pub(crate) fn fuel_before_slice(&self) -> u64 {
        self.meter.used.get()
    }

    /// Has the first safepoint after so much more fuel [pause](Self::pause).
    pub(crate) fn pause_after(&self, fuel: Option<u64>) {
        let meter = &self.meter;
        let Some(fuel) = fuel else { return meter.pause.set(Mark::default()) };
        let left = self.heap.countdown().left();
        self.end_slice();
        meter.pause.set(Mark(meter.used.get().saturating_add(fuel)));
        self.start_slice_of(left.into());
    }

    pub(crate) fn start_metering(&self) {
        let meter = &self.meter;
        self.sampler.as_ref().inspect(|sampler| sampler.resume(&self.ticker));
        meter.stop.set(meter.limits.fuel.map_or_else(Mark::default, Mark));
        meter.account.peak.set(0);
        meter.used.set(0);
        meter.unsettled.set(0);
        meter.passing.set(0);
        meter.only_parks.set(false);
        meter.halted.set(None);
        meter.shelter.renew();
        meter.deadline.set(meter.limits.timeout.map(Deadline::after));
        // The last call's slice goes on, so that a short call need not read the clock twice.
        let left = if meter.limits.interrupt.load(Ordering::Relaxed) { 0 } else { self.heap.countdown().left() };
        meter.slice.set(meter.limits.fuel.map_or(left.into(), |fuel| fuel.min(left.into())));
        self.heap.countdown().refill(meter.slice.get() as i32);
    }

    /// Ends the host's call. A halt ends all threads, or a runaway one would halt the next call too.
    #[inline]
    pub(crate) fn finish_metering(&self) {
        if let Some(reason) = self.meter.halted.get() {
            self.recover_from(reason);
        }
        self.sampler.as_ref().inspect(|sampler| sampler.pause(&self.ticker));
    }

    #[cold]
    fn recover_from(&self, reason: Halt) {
        self.end_threads();
        self.meter.grace.set(GRACE);
        // The call has failed already.
        let _ = self.run_periodic_task(Moment::Halted);
        self.stack.take_unwinding();
        self.look_soon();
        // The next frames would keep the stopped script's locals alive in their unused registers.
        self.stack.clear_dead_registers();
        if reason == Halt::Memory {
            self.grant_reprieve();
        }
    }

    /// The slow path of a safepoint. The stack must hold the state of the running frame.
    #[cold]
    #[inline(never)]
    pub(crate) fn safepoint(&self) -> Result<()> {
        let (meter, is_in_script) = (&self.meter, self.stack.frame().is_script());
        self.sample();
        if self.parks_without_a_look() {
            return Ok(());
        }
        if meter.passing.get() > 0 && !is_in_script && self.heap.due().is_none() {
            meter.passing.update(|passing| passing - 1);
            return Ok(());
        }
        self.end_slice();
        if let Some(reason) = meter.halted.get() {
            // The core library may finish cleaning up, but script code gets no further.
            meter.grace.update(|grace| grace.saturating_sub(1));
            return if meter.grace.get() > 0 && !is_in_script { Ok(()) } else { Err(self.halt(reason)) };
        }
        self.start_slice();
        self.leave_compiled_code_if_low_on_fuel();
        self.park_after_turn(meter.used.get());
        self.enforce_fuel_and_time(1)?;
        self.collect_if_due();
        self.end_abandoned_fibers();
        self.enforce_memory()?;
        self.run_finalizers_if_due(is_in_script)?;
        self.run_periodic_task(if is_in_script { Moment::Script } else { Moment::BuiltIn })?;
        match meter.used.get().saturating_sub(meter.pause.get().0) {
            0 => Ok(()),
            overdrawn => self.pause(overdrawn, is_in_script),
        }
    }

    /// A safepoint for compiled code, which counts on no Ruby running and no object moving. It returns whether that
    /// was all; if not, the code is left for the interpreter's [`safepoint`](Self::safepoint).
    pub(crate) fn look_quietly(&self) -> Result<bool> {
        self.sample();
        if self.parks_without_a_look() {
            return Ok(true);
        }
        if !self.lets_compiled_code_run() {
            return Ok(false);
        }
        self.end_slice();
        self.start_slice();
        self.park_after_turn(self.meter.used.get());
        if self.overrun().is_some() || self.is_low_on_fuel() || self.collect_if_due() || !self.is_within_limit(0) {
            return Ok(false);
        }
        self.enforce_memory()?;
        let is_task_due = self.meter.periodic_task.get().is_some_and(|task| (task.is_due)(&Cx::new(self)));
        Ok(!(is_task_due || self.fibers.has_abandoned() || self.has_due_finalizers()))
    }

    /// Compiled code counts its fuel in lumps, and has no safepoint for what waits for one in a script.
    #[inline]
    pub(crate) fn lets_compiled_code_run(&self) -> bool {
        let is_calm = self.meter.passing.get() == 0 && self.meter.halted.get().is_none() && !self.is_low_on_fuel();
        is_calm && !self.tracing.needs_interpreter()
    }

    #[inline]
    fn is_low_on_fuel(&self) -> bool {
        self.is_near(self.meter.stop.get().min(self.meter.pause.get()))
    }

    #[inline]
    fn is_near(&self, mark: Mark) -> bool {
        mark.0.saturating_sub(self.meter.used.get()) < LAST_FUEL
    }

    /// Leaves the last of the fuel to the interpreter, so that a script stops where it would with no compiler.
    pub(super) fn leave_compiled_code_if_low_on_fuel(&self) {
        if let Some(tier) = self.tier().filter(|_| self.is_near(self.meter.stop.get())) {
            tier.leave_all();
        }
    }

    fn end_slice(&self) {
        let (meter, unused) = (&self.meter, self.heap.countdown().refill(0));
        meter.used.update(|used| (used + meter.slice.take()).saturating_add_signed(-i64::from(unused)));
        meter.passing.set(0);
        meter.only_parks.set(false);
    }

    fn start_slice(&self) {
        self.start_slice_of(SLICE);
    }

    /// A slice ends where the fuel or a budget does. One that starts with the fuel overdrawn is under a shelter.
    fn start_slice_of(&self, most: u64) {
        let meter = &self.meter;
        let ahead = [meter.stop.get(), meter.pause.get()].map(|mark| mark.0.checked_sub(meter.used.get()));
        meter.slice.set(ahead.into_iter().flatten().fold(most, u64::min));
        self.heap.countdown().refill(meter.slice.get() as i32);
    }

    /// Ends an async call's turn at the next safepoint. That need not be a look, whose places must not depend on time.
    pub(super) fn park_soon(&self) {
        self.parking.is_late.set(true);
        if self.heap.countdown().left() > 0 {
            self.meter.only_parks.set(true);
            self.heap.countdown().arm();
        }
    }

    /// Serves [`park_soon`](Self::park_soon), and returns whether the slice can go on.
    fn parks_without_a_look(&self) -> bool {
        if !self.meter.only_parks.take() || self.heap.due().is_some() {
            return false;
        }
        self.park_after_turn(self.meter.used.get());
        let unused = self.heap.countdown().refill(0);
        self.heap.countdown().refill(unused);
        unused >= 0 && self.overrun().is_none()
    }

    /// Makes the next safepoint look.
    pub(crate) fn look_soon(&self) {
        self.meter.only_parks.set(false);
        self.meter.passing.set(0);
        self.heap.countdown().arm();
    }

    /// Makes the next safepoint in a script look, however briefly the script runs between built-in methods.
    pub(crate) fn look_in_script(&self) {
        self.meter.only_parks.set(false);
        self.meter.passing.update(|passing| passing.max(self.heap.countdown().left().into()));
        self.heap.countdown().arm();
    }

    fn run_periodic_task(&self, moment: Moment) -> Result<()> {
        match self.meter.periodic_task.get() {
            Some(task) if moment == Moment::Halted || (task.is_due)(&Cx::new(self)) => {
                Cx::new(self).scope(|cx| (task.attend)(cx, moment))
            }
            _ => Ok(()),
        }
    }

    /// The limit that the script has passed, memory aside.
    pub(crate) fn overrun(&self) -> Option<Halt> {
        let Meter { limits, used, stop, deadline, .. } = &self.meter;
        if used.get() > stop.get().0 {
            Some(Halt::Fuel)
        } else if self.parking.is_abandoned.get() {
            Some(Halt::Abandoned)
        } else if limits.interrupt.load(Ordering::Relaxed) {
            Some(Halt::Interrupted)
        } else if deadline.get().is_some_and(|deadline| deadline.time_left().is_zero()) {
            Some(Halt::Timeout)
        } else {
            None
        }
    }

    /// Stops a script that has passed a limit, unless a shelter lets it go on for as long as `slices` take.
    pub(crate) fn enforce_fuel_and_time(&self, slices: u64) -> Result<()> {
        match self.overrun() {
            Some(reason) if !self.shelters(slices) => Err(self.halt(reason)),
            _ => Ok(()),
        }
    }

    #[cold]
    pub(crate) fn halt(&self, reason: Halt) -> Error {
        let meter = &self.meter;
        if reason == Halt::Interrupted {
            meter.limits.interrupt.store(false, Ordering::Relaxed);
        }
        let reason = meter.halted.get().unwrap_or(reason);
        if meter.halted.replace(Some(reason)).is_none() {
            meter.halted_at.replace(self.locations(self.capture_trace(0).as_slice()));
        }
        meter.grace.set(GRACE);
        self.look_soon();
        self.stack.unwind(Unwinding::Halt(reason))
    }
}

impl Cx<'_> {
    pub fn limits(&self) -> &Limits {
        &self.vm().meter.limits
    }

    /// A safepoint: it may collect, run a trap or another thread, or stop the script.
    #[inline]
    pub fn poll(&mut self) -> Result<()> {
        if self.vm().heap.countdown().tick() { self.vm().safepoint() } else { Ok(()) }
    }

    /// Stops the script if it is out of fuel or time, or has been interrupted. For waits, which pass no safepoint.
    pub fn check_clock(&self) -> Result<()> {
        self.vm().overrun().map_or(Ok(()), |reason| Err(self.halt(reason)))
    }

    /// The fuel that the host's call has left, if it has a limit.
    pub fn fuel_left(&self) -> Option<u64> {
        self.limits().fuel.map(|fuel| fuel.saturating_sub(self.vm().fuel_used()))
    }

    /// Charges for the host's own work, and stops the script if that is more than it has.
    pub fn charge_fuel(&self, fuel: u64) -> Result<()> {
        let vm = self.vm();
        vm.end_slice();
        vm.meter.used.update(|used| used.saturating_add(fuel).min(u64::MAX / 2));
        vm.leave_compiled_code_if_low_on_fuel();
        vm.enforce_fuel_and_time(1)
    }

    /// Runs `body` on `fuel` of its own, which the script is not charged for.
    pub fn unbilled<R>(&mut self, fuel: u64, body: impl FnOnce(&mut Self) -> R) -> R {
        let (vm, meter) = (self.vm(), &self.vm().meter);
        vm.end_slice();
        let (used, unsettled, stop) = (meter.used.take(), meter.unsettled.take(), meter.stop.replace(Mark(fuel)));
        let result = body(self);
        vm.end_slice();
        meter.used.set(used);
        meter.unsettled.set(unsettled);
        meter.stop.set(stop);
        result
    }

    /// The time until the deadline, for work that can bound itself but cannot poll.
    pub fn time_left(&self) -> Option<Duration> {
        self.vm().meter.deadline.get().map(Deadline::time_left)
    }

    /// Has `task` run at each look, which is how traps and threads get their turn.
    pub fn set_periodic_task(&mut self, task: PeriodicTask) {
        self.vm().meter.periodic_task.set(Some(task));
    }

    /// Has the periodic task run again at the first safepoint in a script, if that comes before the next look.
    pub fn attend_in_script(&self) {
        self.vm().look_in_script();
    }

    /// Stops the script for the rest of the host's call.
    pub fn halt(&self, reason: Halt) -> Error {
        self.vm().halt(reason)
    }

    /// Why the script has been stopped, if it has.
    pub fn halted(&self) -> Option<Halt> {
        self.vm().meter.halted.get()
    }

    /// The backtrace of the last halt.
    pub fn halted_at(&self) -> Vec<Location> {
        self.vm().meter.halted_at.borrow().clone()
    }
}
