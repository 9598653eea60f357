//! Time that passes between safepoints: in native methods, and in the host's functions.
//!
//! A native loop says what it does with [`Cx::work`]. One that only copies, compares or hashes need not: whatever
//! lends the contents of a long string, array or hash also has the clock watched, so no loop of such calls runs late.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::meter::SLICE;
use crate::class::{Cx, Result};
use crate::code::Halt;
use crate::object::Timekeeper;
use crate::runtime::vm::Vm;

/// How much native work costs as much fuel as a safepoint does.
pub(super) const NANOSECONDS_PER_FUEL: u64 = 16;
/// Work is added up until it is worth a slice.
const NANOSECONDS_PER_SLICE: u64 = SLICE * NANOSECONDS_PER_FUEL;

impl Timekeeper for Vm {
    /// Brings the next look forward if milliseconds have passed, and returns whether they have.
    fn watch_clock(&self) -> bool {
        let has_ticked = self.meter.ticks.has_ticked();
        // Under a fuel limit every run must look at the same places, until it is stopped.
        if has_ticked && (self.meter.limits.fuel.is_none() || self.overrun().is_some()) {
            self.look_soon();
        }
        if has_ticked && self.can_park() {
            self.park_soon();
        }
        has_ticked
    }
}

impl Vm {
    /// Has the clock count as watched, where the limits are about to be checked anyway.
    pub(crate) fn forget_ticks(&self) {
        self.meter.ticks.has_ticked();
    }

    /// Stops the script if it has been interrupted or its time ran out in work of unknown length.
    pub(crate) fn check_time(&self) -> Result<()> {
        let is_in_doubt = self.watch_clock() || self.meter.limits.interrupt.load(Ordering::Relaxed);
        if is_in_doubt && self.meter.halted.get().is_none() { self.enforce_fuel_and_time(1) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn settle_work(&self, nanoseconds: u64) -> Result<()> {
        let meter = &self.meter;
        let fuel = meter.unsettled.take() / NANOSECONDS_PER_FUEL;
        meter.used.update(|used| used.saturating_add(fuel).min(u64::MAX / 2));
        self.look_soon();
        self.leave_compiled_code_if_low_on_fuel();
        let slices = fuel / SLICE;
        self.enforce_fuel_and_time(slices)?;
        let is_long = nanoseconds >= NANOSECONDS_PER_SLICE;
        let deadline = meter.deadline.get().filter(|_| is_long);
        if deadline.is_some_and(|end| end.time_left() < Duration::from_nanos(nanoseconds)) && !self.shelters(slices) {
            return Err(self.halt(Halt::Timeout));
        }
        Ok(())
    }
}

impl Cx<'_> {
    /// Charges for native work that is about to be done, by a rough count of its nanoseconds, and stops the script if
    /// its fuel or time would not last. It is cheap enough for each round of a loop.
    ///
    /// It neither collects nor runs Ruby, so borrowed bytes stay valid. The next safepoint serves threads and traps.
    #[inline]
    pub fn work(&self, nanoseconds: usize) -> Result<()> {
        let unsettled = &self.vm().meter.unsettled;
        unsettled.update(|total| total.saturating_add(nanoseconds as u64));
        if unsettled.get() < NANOSECONDS_PER_SLICE { Ok(()) } else { self.vm().settle_work(nanoseconds as u64) }
    }

    /// Stops the script if it has been interrupted or its time ran out. For after the host's own code has run.
    pub fn check_time(&self) -> Result<()> {
        self.vm().check_time()
    }
}
