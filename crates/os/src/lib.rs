//! Internal to Inlay, with no stable API: a VM's only way to the operating system. It knows no Ruby.
//!
//! Invariant: files, the environment, standard input and other processes are out of reach until the host grants
//! them. Clocks, the system's time zones and output are always there.

pub mod children;
mod descriptor;
mod files;
mod grants;
mod signals;
mod stat;
mod streams;
pub mod terminal;
mod zone;

use std::cell::{Cell, RefCell};
use std::env;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::time::Duration;

use rustix::time::ClockId;

pub use self::descriptor::*;
pub use self::files::*;
pub use self::grants::{Folder, Grants, Links, Right};
pub use self::stat::*;
pub use self::streams::Stream;

/// What one VM has of the operating system.
#[derive(Default)]
pub struct System {
    grants: RefCell<Grants>,
    environment: RefCell<Environment>,
    table: RefCell<descriptor::Table>,
    output: RefCell<streams::Output>,
    children: RefCell<children::Children>,
    watched: RefCell<signals::Watched>,
    last_zone: RefCell<zone::LastZone>,
    /// Whether there may be output that has yet to be written. Most of a host's calls leave none.
    owes_output: Cell<bool>,
}

/// A path or other text of the operating system's.
pub type Bytes = Vec<u8>;

/// The VM's own copy, since changing the process's is unsound beside other threads.
#[derive(Default)]
struct Environment(Option<Vec<(Bytes, Bytes)>>);

impl System {
    /// Fails unless everything has been granted.
    fn require_grant(&self) -> io::Result<()> {
        self.check(|_| false)
    }
}

/// The system's words for `error`, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

impl System {
    /// Runs `action` on the environment's names and values, which are none without a grant.
    pub fn with_environment<R>(&self, action: impl FnOnce(&mut Vec<(Bytes, Bytes)>) -> R) -> R {
        let is_granted = self.check(|grants| grants.environment).is_ok();
        let inherited =
            || env::vars_os().filter(|_| is_granted).map(|(name, value)| (name.into_vec(), value.into_vec()));
        action(self.environment.borrow_mut().0.get_or_insert_with(|| inherited().collect()))
    }

    pub fn variable(&self, name: &[u8]) -> Option<Bytes> {
        self.with_environment(|pairs| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()))
    }
}

pub fn process_id() -> u32 {
    std::process::id()
}

impl System {
    /// The real and the effective user, and then the same for the group.
    pub fn identity(&self) -> io::Result<[u32; 4]> {
        use rustix::process::{getegid, geteuid, getgid, getuid};
        self.check(|grants| grants.environment || grants.processes || !grants.folders.is_empty())?;
        Ok([getuid().as_raw(), geteuid().as_raw(), getgid().as_raw(), getegid().as_raw()])
    }

    pub fn groups(&self) -> io::Result<Vec<u32>> {
        self.identity()?;
        Ok(rustix::process::getgroups()?.into_iter().map(|group| group.as_raw()).collect())
    }

    /// The system's name, the machine's name, the release, the version and the hardware.
    pub fn system_names(&self) -> io::Result<[Bytes; 5]> {
        self.require_grant()?;
        let all = rustix::system::uname();
        Ok([all.sysname(), all.nodename(), all.release(), all.version(), all.machine()]
            .map(|name| name.to_bytes().into()))
    }
}

pub fn processor_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl System {
    /// The path of the running program.
    pub fn executable(&self) -> io::Result<Bytes> {
        self.require_grant()?;
        Ok(env::current_exe()?.into_os_string().into_vec())
    }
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

impl System {
    /// Ends the process, or returns if that has not been granted.
    pub fn exit(&self, status: i32) {
        if self.require_grant().is_ok() {
            // Nothing can be done about output that fails now.
            let _ = self.flush_all(&|| false);
            std::process::exit(status);
        }
    }
}
