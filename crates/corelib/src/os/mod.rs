//! The only module of the core library that reaches the operating system.
//!
//! Invariant: files, the environment and standard input are out of reach until the host grants them. Clocks and
//! output are always there.

mod signals;
mod streams;

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{env, fs};

pub use rustix::fs::Access;
use rustix::time::ClockId;

pub use self::signals::{act_by_default, take_signal, watch_signal};
pub use self::streams::{Stream, flush, is_terminal, read, set_output, set_sync, write};
use crate::prelude::*;

/// A path or other text of the operating system's.
pub type Bytes = Vec<u8>;

#[derive(Default)]
struct Grants {
    is_trusted: bool,
    /// The VM's own copy, since changing the process's is unsound beside other threads.
    environment: Option<Vec<(Bytes, Bytes)>>,
}

/// Lets scripts reach whatever the process can.
pub fn grant_everything(cx: &Cx<'_>) {
    cx.state::<Grants>().is_trusted = true;
}

fn require_grant(cx: &Cx<'_>) -> io::Result<()> {
    if cx.state::<Grants>().is_trusted { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::EACCES)) }
}

fn granted_path<'p>(cx: &Cx<'_>, path: &'p [u8]) -> io::Result<&'p Path> {
    require_grant(cx).map(|()| Path::new(OsStr::from_bytes(path)))
}

/// The system's words for `error`, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

pub fn open(cx: &Cx<'_>, path: &[u8]) -> io::Result<impl io::Read + io::Seek + use<>> {
    fs::File::open(granted_path(cx, path)?)
}

pub fn read_file(cx: &Cx<'_>, path: &[u8]) -> io::Result<Bytes> {
    fs::read(granted_path(cx, path)?)
}

pub fn write_file(cx: &Cx<'_>, path: &[u8], bytes: &[u8], appends: bool) -> io::Result<()> {
    let mut options = fs::File::options();
    options.create(true).write(true).append(appends).truncate(!appends);
    io::Write::write_all(&mut options.open(granted_path(cx, path)?)?, bytes)
}

pub fn remove_file(cx: &Cx<'_>, path: &[u8]) -> io::Result<()> {
    fs::remove_file(granted_path(cx, path)?)
}

pub fn metadata(cx: &Cx<'_>, path: &[u8]) -> io::Result<fs::Metadata> {
    fs::metadata(granted_path(cx, path)?)
}

pub fn is_symlink(cx: &Cx<'_>, path: &[u8]) -> bool {
    granted_path(cx, path).is_ok_and(Path::is_symlink)
}

pub fn may_access(cx: &Cx<'_>, path: &[u8], access: Access) -> bool {
    granted_path(cx, path).is_ok_and(|path| rustix::fs::access(path, access).is_ok())
}

pub fn real_path(cx: &Cx<'_>, path: &[u8]) -> io::Result<Bytes> {
    Ok(fs::canonicalize(granted_path(cx, path)?)?.into_os_string().into_vec())
}

pub fn current_folder(cx: &Cx<'_>) -> io::Result<Bytes> {
    require_grant(cx)?;
    Ok(env::current_dir()?.into_os_string().into_vec())
}

/// Runs `action` on the environment's names and values, which are none without a grant.
pub fn with_environment<R>(cx: &Cx<'_>, action: impl FnOnce(&mut Vec<(Bytes, Bytes)>) -> R) -> R {
    let mut grants = cx.state::<Grants>();
    let is_trusted = grants.is_trusted;
    let inherited = || env::vars_os().filter(|_| is_trusted).map(|(name, value)| (name.into_vec(), value.into_vec()));
    action(grants.environment.get_or_insert_with(|| inherited().collect()))
}

pub fn variable(cx: &Cx<'_>, name: &[u8]) -> Option<Bytes> {
    with_environment(cx, |pairs| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()))
}

pub fn process_id() -> u32 {
    std::process::id()
}

/// The time on the clock that POSIX numbers `id`.
pub fn clock(id: i64) -> io::Result<Duration> {
    let clock = match id.try_into() {
        Ok(libc::CLOCK_REALTIME) => return Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
        Ok(libc::CLOCK_MONOTONIC) => ClockId::Monotonic,
        Ok(libc::CLOCK_PROCESS_CPUTIME_ID) => ClockId::ProcessCPUTime,
        Ok(libc::CLOCK_THREAD_CPUTIME_ID) => ClockId::ThreadCPUTime,
        _ => return Err(io::Error::from_raw_os_error(libc::EINVAL)),
    };
    rustix::time::clock_gettime(clock).try_into().map_err(|_| ErrorKind::InvalidData.into())
}

pub fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}

/// Ends the process, or returns if that has not been granted.
pub fn exit(cx: &Cx<'_>, status: i32) {
    if require_grant(cx).is_ok() {
        // Nothing can be done about output that fails now.
        let _ = flush(cx);
        std::process::exit(status);
    }
}
