//! Tells the host what compiling costs, while there is still time to stop.

use crate::{Error, Result};

/// About how many nanoseconds pass between two reports.
const REPORT_EVERY: usize = 1 << 16;

/// What one call has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// About how many nanoseconds have passed since the last report.
    pub work: usize,
    /// About how much memory is held by now.
    pub bytes: usize,
}

/// Says whether to go on.
pub type Meter<'a> = &'a mut dyn FnMut(Usage) -> bool;

pub(crate) struct Budget<'a> {
    meter: Meter<'a>,
    usage: Usage,
}

impl<'a> Budget<'a> {
    pub fn new(meter: Meter<'a>) -> Self {
        Self { meter, usage: Usage::default() }
    }

    pub fn bytes(&self) -> usize {
        self.usage.bytes
    }

    /// Counts memory, and the time to fill it.
    pub fn allocate(&mut self, bytes: usize) -> Result<()> {
        self.usage.bytes += bytes;
        self.work(bytes)
    }

    pub fn work(&mut self, nanoseconds: usize) -> Result<()> {
        self.usage.work += nanoseconds;
        if self.usage.work < REPORT_EVERY { Ok(()) } else { self.report() }
    }

    pub fn report(&mut self) -> Result<()> {
        let goes_on = (self.meter)(self.usage);
        self.usage.work = 0;
        if goes_on { Ok(()) } else { Err(Error::Stopped) }
    }
}
