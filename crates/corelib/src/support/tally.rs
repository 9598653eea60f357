//! Keeps a method whose result can be many times its input within the limits, while it borrows that input.

use crate::prelude::*;

const FIRST_CHECK: usize = 1 << 20;

/// The bytes that one call has made so far. They are checked now and then, which needs no safepoint.
pub struct Tally {
    bytes: usize,
    next_check: usize,
}

impl Default for Tally {
    fn default() -> Self {
        Self { bytes: 0, next_check: FIRST_CHECK }
    }
}

impl Tally {
    /// Notes that the total is now `bytes`.
    #[inline]
    pub fn reach(&mut self, cx: &Cx<'_>, bytes: usize) -> Result<()> {
        self.bytes = bytes;
        if bytes < self.next_check { Ok(()) } else { self.check(cx) }
    }

    #[cold]
    fn check(&mut self, cx: &Cx<'_>) -> Result<()> {
        self.next_check = self.bytes + self.bytes / 8;
        cx.afford(self.bytes)
    }
}
