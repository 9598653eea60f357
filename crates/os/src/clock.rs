//! Clocks, which need no grant.

use std::io;
use std::time::{Duration, SystemTime};

use rustix::time::ClockId;

use crate::System;

/// What a host has scripts see in place of the system's clocks.
pub type HostClock = Box<dyn FnMut() -> SystemTime + Send>;

impl System {
    pub fn set_clock(&self, clock: HostClock) {
        self.host_clock.replace(Some(clock));
    }

    /// The time that scripts see on the clock that POSIX numbers `id`. A host's clock stands for all of them.
    pub fn time_on(&self, id: i64) -> io::Result<Duration> {
        match &mut *self.host_clock.borrow_mut() {
            Some(now) => clock_numbered(id).map(|_| now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()),
            None => clock(id),
        }
    }
}

/// The clock that POSIX numbers `id`.
fn clock_numbered(id: i64) -> io::Result<ClockId> {
    match id.try_into() {
        Ok(libc::CLOCK_REALTIME) => Ok(ClockId::Realtime),
        Ok(libc::CLOCK_MONOTONIC) => Ok(ClockId::Monotonic),
        Ok(libc::CLOCK_PROCESS_CPUTIME_ID) => Ok(ClockId::ProcessCPUTime),
        Ok(libc::CLOCK_THREAD_CPUTIME_ID) => Ok(ClockId::ThreadCPUTime),
        #[cfg(target_os = "linux")]
        Ok(libc::CLOCK_MONOTONIC_RAW) => Ok(ClockId::MonotonicRaw),
        #[cfg(target_os = "linux")]
        Ok(libc::CLOCK_MONOTONIC_COARSE) => Ok(ClockId::MonotonicCoarse),
        #[cfg(target_os = "linux")]
        Ok(libc::CLOCK_REALTIME_COARSE) => Ok(ClockId::RealtimeCoarse),
        #[cfg(target_os = "linux")]
        Ok(libc::CLOCK_BOOTTIME) => Ok(ClockId::Boottime),
        _ => Err(io::Error::from_raw_os_error(libc::EINVAL)),
    }
}

/// The time on the clock that POSIX numbers `id`.
pub fn clock(id: i64) -> io::Result<Duration> {
    Ok(rustix::time::clock_gettime(clock_numbered(id)?).try_into().unwrap_or_default())
}

pub fn clock_resolution(id: i64) -> io::Result<Duration> {
    Ok(rustix::time::clock_getres(clock_numbered(id)?).try_into().unwrap_or_default())
}

pub fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}
