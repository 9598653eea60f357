//! The clocks that the limits read.

use std::cell::Cell;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// Reading the exact time is a quarter of a short call's cost, and a timeout this long can do without it.
const LONG_TIMEOUT: Duration = Duration::from_secs(1);
/// How far the coarse clock may be behind the exact one: the longest tick that the kernel can have.
const COARSE_LAG: Duration = Duration::from_millis(10);
#[cfg(target_os = "linux")]
const COARSE: ClockId = ClockId::MonotonicCoarse;
#[cfg(not(target_os = "linux"))]
const COARSE: ClockId = ClockId::Monotonic;

#[derive(Clone, Copy)]
pub(crate) struct Deadline(Duration);

impl Deadline {
    #[inline]
    pub fn after(timeout: Duration) -> Deadline {
        let start = if timeout >= LONG_TIMEOUT { read(COARSE) + COARSE_LAG } else { read(ClockId::Monotonic) };
        Deadline(start.saturating_add(timeout))
    }

    pub fn time_left(self) -> Duration {
        self.0.saturating_sub(read(ClockId::Monotonic))
    }
}

/// Tells, in a few nanoseconds, whether some milliseconds may have passed.
#[derive(Default)]
pub(crate) struct Ticks(Cell<Duration>);

impl Ticks {
    /// Whether the coarse clock has moved since this was last asked.
    #[inline]
    pub fn has_ticked(&self) -> bool {
        let now = read(COARSE);
        self.0.replace(now) != now
    }
}

#[inline]
fn read(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}
