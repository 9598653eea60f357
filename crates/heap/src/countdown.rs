//! The counter that brings a client to its slow path, whether for a collection or for a budget of its own.

use std::cell::Cell;

/// Counts safepoints down in slices. Arming it ends the slice early, and no tick is lost by that.
#[derive(Debug, Default)]
pub struct Countdown {
    remaining: Cell<i32>,
    banked: Cell<i32>,
}

impl Countdown {
    /// Counts one safepoint, and returns whether the client must take its slow path.
    #[inline]
    pub fn tick(&self) -> bool {
        self.spend(1)
    }

    /// Counts several safepoints at once.
    #[inline]
    pub fn spend(&self, ticks: u8) -> bool {
        let remaining = self.remaining.get().wrapping_sub(ticks.into());
        self.remaining.set(remaining);
        remaining < 0
    }

    /// Counts safepoints that have been passed, and leaves it to the next to take the slow path.
    pub fn charge(&self, ticks: i32) {
        self.remaining.update(|remaining| remaining.wrapping_sub(ticks));
    }

    /// The count that a tick takes one from, for generated code that does so itself.
    pub fn remaining_address(&self) -> *const i32 {
        self.remaining.as_ptr()
    }

    /// Makes the next tick take the slow path.
    pub fn arm(&self) {
        self.banked.update(|banked| banked + self.remaining.take());
    }

    /// How many ticks will pass before one takes the slow path.
    pub fn left(&self) -> u32 {
        self.remaining.get().max(0).unsigned_abs()
    }

    /// Starts a slice of `ticks`, and returns how much of the last one was unused: negative if it was overdrawn.
    pub fn refill(&self, ticks: i32) -> i32 {
        self.remaining.replace(ticks) + self.banked.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arming_loses_no_tick() {
        let countdown = Countdown::default();
        countdown.refill(10);
        assert!(!countdown.tick());
        countdown.arm();
        countdown.arm();
        assert!(countdown.tick());
        assert_eq!(countdown.refill(0), 8);
    }
}
