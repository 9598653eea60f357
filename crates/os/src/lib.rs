//! Internal to Inlay, with no stable API: a VM's only way to the operating system. It knows no Ruby.
//!
//! Invariant: files, the network, the environment, standard input and other processes are out of reach until the host
//! grants them. Clocks, the system's time zones and output are always there.

mod accounts;
mod alarms;
mod allocator;
pub mod children;
mod clock;
mod control;
mod crypt;
mod descriptor;
mod files;
mod fork;
mod grants;
mod identity;
mod launch;
pub mod math;
pub mod network;
mod open_file;
mod outlet;
mod process;
mod reactor;
mod shared;
mod signals;
#[cfg(feature = "sqlite")]
pub mod sqlite;
mod stat;
mod streams;
mod table;
pub mod terminal;
mod ticker;
mod title;
mod zone;

use std::cell::{Cell, RefCell};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

pub use self::accounts::{Account, Group, User};
pub use self::alarms::Alarm;
pub use self::allocator::{BySize, keep_freed_buffers, trim_system_allocator};
pub use self::clock::{HostClock, clock, clock_resolution, sleep};
pub use self::control::{Argument, CONTROL_BYTES, Request};
pub use self::descriptor::{Descriptor, Events, poll};
pub use self::files::{Access, FileType, Owner};
pub use self::grants::{Folder, Grants, Links, Right};
pub use self::identity::Role;
pub use self::process::{page_size, process_id, processor_count, thread_id};
pub use self::reactor::{Ticket, Watch};
pub use self::shared::SharedBytes;
pub use self::signals::{Disposition, act_by_default};
pub use self::stat::{Stat, Timestamp, device_numbers};
pub use self::streams::Stream;
pub use self::table::inheritable_numbers;
pub use self::ticker::Ticker;

/// A path or other text of the operating system's.
pub type Bytes = Vec<u8>;

/// What one VM has of the operating system.
#[derive(Default)]
pub struct System {
    grants: RefCell<Grants>,
    /// The VM's own copy, since changing the process's is unsound beside other threads.
    environment: RefCell<Option<Vec<(Bytes, Bytes)>>>,
    table: RefCell<table::Table>,
    streams: RefCell<streams::Streams>,
    children: RefCell<Vec<children::Child>>,
    reactor: RefCell<reactor::Reactor>,
    /// The threads that look up names for this VM, until they are joined.
    lookups: RefCell<Vec<JoinHandle<()>>>,
    host_clock: RefCell<Option<HostClock>>,
    last_zone: RefCell<zone::LastZone>,
    /// Whether the process's signals are for this VM.
    has_signals: Cell<bool>,
    is_forked: Cell<bool>,
    title: Cell<Option<title::Room>>,
    /// Whether the script itself has asked that `SIGPIPE` be ignored.
    passes_on_ignored_pipe: Cell<bool>,
    /// Whether [`Self::settle`] may have anything to do. Most of a host's calls leave it nothing.
    has_loose_ends: Cell<bool>,
}

impl System {
    /// For when no script is running: writes all that is buffered, has children reaped when they end, and reports a
    /// write that has failed unseen. Once `is_late`, it gives up on a reader that takes nothing.
    #[inline]
    pub fn settle(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        if self.has_loose_ends.get() { self.tie_loose_ends(is_late) } else { Ok(()) }
    }

    fn tie_loose_ends(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        let (files, has_reapers) = (self.settle_files(is_late), self.settle_children());
        let output = self.settle_output(is_late);
        self.has_loose_ends.set(!has_reapers || self.pending_output() > 0 || self.has_files());
        files.and(output)
    }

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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
