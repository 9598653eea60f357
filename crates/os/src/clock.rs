//! Clocks, which need no grant.

use std::io;
use std::time::Duration;

use rustix::time::ClockId;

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
