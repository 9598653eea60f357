//! The only module of the core library that reaches the operating system.
//!
//! Invariant: files, the environment, standard input and other processes are out of reach until the host grants
//! them. Clocks, the system's time zones and output are always there.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

pub mod children;
mod descriptor;
mod files;
mod grants;
mod signals;
mod stat;
mod streams;
pub mod terminal;
mod zone;

use std::env;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::time::Duration;

use rustix::time::ClockId;

pub use self::descriptor::*;
pub use self::files::*;
pub use self::grants::{Folder, Grants, Links, Right, grant, grant_everything, is_unconfined};
pub use self::signals::{act_by_default, has_signal, take_signal, watch_signal};
pub use self::stat::*;
pub use self::streams::{
    Stream, flush, is_sync, is_terminal, set_error_output, set_output, set_sync, try_buffer, try_flush,
};
pub use self::zone::with_local_zone;
use crate::prelude::*;

/// A path or other text of the operating system's.
pub type Bytes = Vec<u8>;

/// The VM's own copy, since changing the process's is unsound beside other threads.
#[derive(Default)]
struct Environment(Option<Vec<(Bytes, Bytes)>>);

/// Fails unless everything has been granted.
fn require_grant(cx: &Cx<'_>) -> io::Result<()> {
    grants::check(cx, |_| false)
}

/// The system's words for `error`, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Runs `action` on the environment's names and values, which are none without a grant.
pub fn with_environment<R>(cx: &Cx<'_>, action: impl FnOnce(&mut Vec<(Bytes, Bytes)>) -> R) -> R {
    let is_granted = grants::check(cx, |grants| grants.environment).is_ok();
    let inherited = || env::vars_os().filter(|_| is_granted).map(|(name, value)| (name.into_vec(), value.into_vec()));
    action(cx.state::<Environment>().0.get_or_insert_with(|| inherited().collect()))
}

pub fn variable(cx: &Cx<'_>, name: &[u8]) -> Option<Bytes> {
    with_environment(cx, |pairs| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()))
}

pub fn process_id() -> u32 {
    std::process::id()
}

/// The real and the effective user, and then the same for the group.
pub fn identity(cx: &Cx<'_>) -> io::Result<[u32; 4]> {
    use rustix::process::{getegid, geteuid, getgid, getuid};
    grants::check(cx, |grants| grants.environment || grants.processes || !grants.folders.is_empty())?;
    Ok([getuid().as_raw(), geteuid().as_raw(), getgid().as_raw(), getegid().as_raw()])
}

pub fn groups(cx: &Cx<'_>) -> io::Result<Vec<u32>> {
    identity(cx)?;
    Ok(rustix::process::getgroups()?.into_iter().map(|group| group.as_raw()).collect())
}

/// The system's name, the machine's name, the release, the version and the hardware.
pub fn system_names(cx: &Cx<'_>) -> io::Result<[Bytes; 5]> {
    require_grant(cx)?;
    let all = rustix::system::uname();
    Ok([all.sysname(), all.nodename(), all.release(), all.version(), all.machine()].map(|name| name.to_bytes().into()))
}

pub fn processor_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The path of the running program.
pub fn executable(cx: &Cx<'_>) -> io::Result<Bytes> {
    require_grant(cx)?;
    Ok(env::current_exe()?.into_os_string().into_vec())
}

/// The clock that POSIX numbers `id`.
fn clock_numbered(id: i64) -> io::Result<ClockId> {
    match id.try_into() {
        Ok(libc::CLOCK_REALTIME) => Ok(ClockId::Realtime),
        Ok(libc::CLOCK_MONOTONIC) => Ok(ClockId::Monotonic),
        Ok(libc::CLOCK_PROCESS_CPUTIME_ID) => Ok(ClockId::ProcessCPUTime),
        Ok(libc::CLOCK_THREAD_CPUTIME_ID) => Ok(ClockId::ThreadCPUTime),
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

/// Ends the process, or returns if that has not been granted.
pub fn exit(cx: &Cx<'_>, status: i32) {
    if require_grant(cx).is_ok() {
        // Nothing can be done about output that fails now.
        let _ = flush_all(cx);
        std::process::exit(status);
    }
}
