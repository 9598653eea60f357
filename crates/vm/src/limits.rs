//! Safepoints, and the limits that are checked at them.
//!
//! The heap's countdown is also the fuel. It runs in short slices, and each slice's end reads the clock and the
//! interrupt flag, so a script that passes safepoints cannot outrun a limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use inlay_heap::PAGE_SIZE;

use crate::deadline::Deadline;
use crate::exhaustion::Headroom;
use crate::internal::*;
use crate::interp::Unwinding;

/// Safepoints between two looks at the clock. With the look that makes a prime, so looks fall on every part of a loop.
const SLICE: u64 = 4098;
/// Shorter slices of that kind. One safepoint may stand for a pass over the largest string or array, so the slice is
/// the longest whose passes come to [`SLICE_BYTES`].
const SHORT_SLICES: [u64; 4] = [1020, 250, 60, 16];
const SLICE_BYTES: u64 = 1 << 30;
/// The safepoints that the core library has to clean up in after a halt, before it is halted again.
const GRACE: u32 = 100_000;
/// How much native work costs as much fuel as a safepoint does.
const NANOSECONDS_PER_FUEL: u64 = 16;
/// Native work shorter than this is not worth a look at the clock.
const BRIEF_NANOSECONDS: u64 = 10_000;
/// An allocation up to this size may overdraw the memory limit until the next safepoint.
pub(crate) const UNCHECKED_BYTES: usize = 16 << 10;

/// What an object is taken to hold in each of the tables that are kept aside.
const SIDE_IVARS_BYTES: usize = 192;
const OBJECT_ID_BYTES: usize = 48;
/// What later calls may add when the data that a stopped script left behind is itself over the memory limit.
const REPRIEVE_BYTES: usize = 256 << 10;

/// Why a script is being stopped, past its `rescue` and `ensure` clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Its fiber can never be resumed again.
    Abandoned,
    Fuel,
    Timeout,
    Memory,
    Interrupted,
    /// The host's own code has panicked.
    Panicked,
}

impl Halt {
    pub(crate) const ALL: [Halt; 6] =
        [Halt::Abandoned, Halt::Fuel, Halt::Timeout, Halt::Memory, Halt::Interrupted, Halt::Panicked];
}

/// What a script may use. Fuel and time start afresh at each [`Vm::enter`].
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub fuel: Option<u64>,
    pub timeout: Option<Duration>,
    pub memory: Option<usize>,
    /// Another thread sets it to stop the script.
    pub interrupt: Arc<AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Meter {
    limits: Limits,
    /// Safepoints passed before the running slice.
    used: Cell<u64>,
    slice: Cell<u64>,
    deadline: Cell<Option<Deadline>>,
    halted: Cell<Option<Halt>>,
    /// Where the script was when it was halted.
    halted_at: RefCell<Vec<Location>>,
    grace: Cell<u32>,
    /// How far the memory limit is raised, for as long as it would otherwise stop every call.
    reprieve: Cell<usize>,
    headroom: Headroom,
    pub(crate) periodic_task: Cell<Option<PeriodicTask>>,
}

/// Work that the core library does whenever the clock is read: running traps and switching threads.
pub(crate) type PeriodicTask = fn(&mut Cx<'_>, Moment) -> Result<()>;

/// When a periodic task is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// At a safepoint in a script, outside any host function. Anything may be done.
    Script,
    /// In the core library's Ruby, in a wait or under a host function. No other thread may run.
    Busy,
    /// At a poll in a native method, which may be stopped but expects no script to run.
    Native,
    /// The host's call has been halted, and all other threads have been unwound.
    Halted,
}

impl Vm {
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.meter.limits
    }

    pub(crate) fn start_metering(&self) {
        let meter = &self.meter;
        meter.used.set(0);
        meter.halted.set(None);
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
    }

    #[cold]
    fn recover_from(&self, reason: Halt) {
        self.end_threads();
        self.meter.grace.set(GRACE);
        // The call has failed already.
        let _ = self.run_periodic_task(Moment::Halted);
        self.stack.take_unwinding();
        self.heap.countdown().arm();
        // The next frames would keep the stopped script's locals alive in their unused registers.
        self.stack.clear_dead_registers();
        if let Some(limit) = self.meter.limits.memory.filter(|_| reason == Halt::Memory) {
            self.collect_fully(true);
            let excess = (self.memory_used() + REPRIEVE_BYTES).saturating_sub(limit);
            self.meter.reprieve.set(excess.min(limit / 8 + 16 * REPRIEVE_BYTES));
        }
    }

    /// The slow path of a safepoint. The stack must hold the state of the running frame.
    #[cold]
    #[inline(never)]
    pub(crate) fn safepoint(&self) -> Result<()> {
        let meter = &self.meter;
        let unused = self.heap.countdown().refill(0);
        meter.used.update(|used| (used + meter.slice.take()).saturating_add_signed(-i64::from(unused)));
        if let Some(reason) = meter.halted.get() {
            // The core library may finish cleaning up, but script code gets no further.
            meter.grace.update(|grace| grace.saturating_sub(1));
            let goes_on = meter.grace.get() > 0 && !self.stack.frame().is_script();
            return if goes_on { Ok(()) } else { Err(self.halt(reason)) };
        }
        let fuel_left = meter.limits.fuel.map_or(Some(SLICE), |fuel| fuel.checked_sub(meter.used.get()));
        let slice = fuel_left.ok_or_else(|| self.halt(Halt::Fuel))?.min(self.longest_slice());
        meter.slice.set(slice);
        self.heap.countdown().refill(slice as i32);
        self.check_clock()?;
        self.collect_if_due();
        self.check_memory(0)?;
        self.check_headroom(&meter.headroom)?;
        if self.stack.frame().has(Flags::NATIVE) {
            return self.run_periodic_task(Moment::Native);
        }
        if !self.stack.frame().is_script() || self.fibers.undisturbed.get() > 0 {
            return self.run_periodic_task(Moment::Busy);
        }
        self.run_finalizers()?;
        self.run_periodic_task(Moment::Script)
    }

    /// Looks at the clock cost time, so only a script with a deadline gets the shortest slices.
    fn longest_slice(&self) -> u64 {
        let affordable = SLICE_BYTES / (self.heap.stats().outside_bytes as u64 + 1);
        let shortest = if self.meter.deadline.get().is_some() { SHORT_SLICES[3] } else { SHORT_SLICES[0] };
        [SLICE].into_iter().chain(SHORT_SLICES).find(|&slice| slice <= affordable).unwrap_or(0).max(shortest)
    }

    pub(crate) fn run_periodic_task(&self, moment: Moment) -> Result<()> {
        self.meter.periodic_task.get().map_or(Ok(()), |task| Cx::new(self).scope(|cx| task(cx, moment)))
    }

    pub(crate) fn check_clock(&self) -> Result<()> {
        let Meter { limits, deadline, .. } = &self.meter;
        if limits.interrupt.load(Ordering::Relaxed) {
            limits.interrupt.store(false, Ordering::Relaxed);
            return Err(self.halt(Halt::Interrupted));
        }
        if deadline.get().is_some_and(|deadline| deadline.time_left().is_zero()) {
            return Err(self.halt(Halt::Timeout));
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn halt(&self, reason: Halt) -> Error {
        let meter = &self.meter;
        let reason = meter.halted.get().unwrap_or(reason);
        if meter.halted.replace(Some(reason)).is_none() {
            meter.halted_at.replace(self.locations(self.capture_trace(0).as_slice()));
        }
        meter.grace.set(GRACE);
        self.heap.countdown().arm();
        self.stack.unwind(Unwinding::Halt(reason))
    }

    /// The bytes that count toward the memory limit.
    pub(crate) fn memory_used(&self) -> usize {
        let stats = self.heap.stats();
        let entries =
            self.side_ivars.borrow().len() * SIDE_IVARS_BYTES + self.object_ids.borrow().len() * OBJECT_ID_BYTES;
        stats.pages * PAGE_SIZE + stats.outside_bytes + entries
    }

    fn check_memory(&self, extra: usize) -> Result<()> {
        let Some(limit) = self.meter.limits.memory else { return Ok(()) };
        self.meter
            .reprieve
            .update(|bytes| if bytes > 0 && self.memory_used() + REPRIEVE_BYTES > limit { bytes } else { 0 });
        let fits = || self.memory_used().saturating_add(extra) <= limit.saturating_add(self.meter.reprieve.get());
        if !fits() && extra <= limit {
            self.collect_fully(true);
        }
        if fits() { Ok(()) } else { Err(self.halt(Halt::Memory)) }
    }

    /// Makes sure that `bytes` can be allocated. It is a safepoint.
    #[inline]
    pub(crate) fn reserve(&self, bytes: usize) -> Result<()> {
        if bytes <= UNCHECKED_BYTES { Ok(()) } else { self.reserve_large(bytes) }
    }

    #[cold]
    fn reserve_large(&self, bytes: usize) -> Result<()> {
        // Work on this much memory takes long enough to be worth a look at the clock.
        self.heap.countdown().arm();
        self.check_memory(bytes)?;
        self.check_allocator(bytes)
    }
}

impl Cx<'_> {
    pub fn limits(&self) -> &Limits {
        &self.vm.meter.limits
    }

    /// The time until the deadline, for work that can bound itself but cannot poll.
    pub fn time_left(&self) -> Option<Duration> {
        self.vm.meter.deadline.get().map(Deadline::time_left)
    }

    /// For work that cannot poll: stops the script if its time is up, or if `bytes` alone are over the memory limit.
    pub fn afford(&self, bytes: usize) -> Result<()> {
        if self.limits().memory.is_some_and(|limit| bytes > limit) {
            return Err(self.halt(Halt::Memory));
        }
        self.vm.check_clock()?;
        self.vm.check_allocator(bytes)
    }

    /// Pays beforehand for work that cannot poll. If the fuel or the time would not last, the script stops now.
    #[inline]
    pub fn charge(&self, nanoseconds: u64) -> Result<()> {
        if nanoseconds < BRIEF_NANOSECONDS { Ok(()) } else { self.charge_long(nanoseconds) }
    }

    #[cold]
    fn charge_long(&self, nanoseconds: u64) -> Result<()> {
        let meter = &self.vm.meter;
        self.vm.heap.countdown().arm();
        if let Some(fuel) = meter.limits.fuel {
            meter.used.update(|used| used.saturating_add(nanoseconds / NANOSECONDS_PER_FUEL).min(u64::MAX - SLICE));
            if meter.used.get() > fuel {
                return Err(self.halt(Halt::Fuel));
            }
        }
        match self.time_left() {
            Some(left) if left < Duration::from_nanos(nanoseconds) => Err(self.halt(Halt::Timeout)),
            _ => Ok(()),
        }
    }

    /// Stops the script for the rest of the host's call.
    pub fn halt(&self, reason: Halt) -> Error {
        self.vm.halt(reason)
    }

    /// Why the script has been stopped, if it has.
    pub fn halted(&self) -> Option<Halt> {
        self.vm.meter.halted.get()
    }

    /// The backtrace of the last halt.
    pub fn halted_at(&self) -> Vec<Location> {
        self.vm.meter.halted_at.borrow().clone()
    }
}
