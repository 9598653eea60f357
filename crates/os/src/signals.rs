//! What signals do to the process, and noting that they have arrived.
//!
//! Invariant: a handler only touches atomics and calls what POSIX allows it. A VM that is not the command's installs
//! none, and sees none.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};
use std::{io, mem, ptr};

use libc::{SIG_DFL, SIG_IGN, sighandler_t};
use rustix::time::{ClockId, clock_gettime};

use crate::System;

/// Signals are numbered from 1 to this.
const LAST: usize = 64;
/// How many milliseconds a request to stop may go unserved before another ends the process. A shell or a supervisor
/// often sends two at once.
const GRACE: i64 = 1000;

/// A bit for each signal that may be waiting.
static ARRIVED: AtomicU64 = AtomicU64::new(0);
/// How many times each has arrived and not been taken.
static COUNTS: [AtomicU32; LAST + 1] = [const { AtomicU32::new(0) }; LAST + 1];
/// When each request to stop arrived.
static SINCE: [AtomicI64; LAST + 1] = [const { AtomicI64::new(0) }; LAST + 1];

/// What the process does with a signal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disposition {
    SystemDefault,
    /// Children inherit this.
    Ignore,
    /// Each arrival waits for [`System::take_signal`].
    Note,
    /// One arrival waits. If that is not served, another ends the process, so work that cannot poll can be stopped.
    Stop,
}

fn bit(number: c_int) -> u64 {
    1 << (number - 1)
}

extern "C" fn note(number: c_int) {
    COUNTS[number as usize].fetch_add(1, SeqCst);
    ARRIVED.fetch_or(bit(number), SeqCst);
}

extern "C" fn note_stop(number: c_int) {
    let now = clock_gettime(ClockId::Monotonic);
    let (now, since) = (now.tv_sec * 1000 + now.tv_nsec / 1_000_000, &SINCE[number as usize]);
    if COUNTS[number as usize].load(SeqCst) == 0 {
        since.store(now, SeqCst);
        note(number);
    } else if now - since.load(SeqCst) >= GRACE {
        act_by_default(number);
    }
}

impl Disposition {
    fn handler(self) -> sighandler_t {
        match self {
            Disposition::SystemDefault => SIG_DFL,
            Disposition::Ignore => SIG_IGN,
            Disposition::Note => note as extern "C" fn(c_int) as sighandler_t,
            Disposition::Stop => note_stop as extern "C" fn(c_int) as sighandler_t,
        }
    }

    /// Makes this the disposition of a signal, and returns the one before.
    pub(crate) fn install(self, number: c_int) -> io::Result<Disposition> {
        if !(1..=LAST as c_int).contains(&number) {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        // SAFETY: zeroes are a valid `sigaction`, with an empty mask. Both pointers are to locals, and the handlers
        // are safe to run at any moment for a number in this range.
        let before = unsafe {
            let (mut action, mut before): (libc::sigaction, libc::sigaction) = (mem::zeroed(), mem::zeroed());
            (action.sa_sigaction, action.sa_flags) = (self.handler(), libc::SA_RESTART | libc::SA_ONSTACK);
            if libc::sigaction(number, &action, &mut before) != 0 {
                return Err(io::Error::last_os_error());
            }
            before.sa_sigaction
        };
        let known = [Disposition::Ignore, Disposition::Note, Disposition::Stop];
        Ok(known.into_iter().find(|known| known.handler() == before).unwrap_or(Disposition::SystemDefault))
    }
}

/// Forgets the signals that have come and not been taken. None may arrive meanwhile.
pub(crate) fn forget_arrivals() {
    ARRIVED.store(0, SeqCst);
    COUNTS.iter().for_each(|count| count.store(0, SeqCst));
}

/// Holds every signal back from this thread until it is dropped.
pub(crate) struct Blocked(libc::sigset_t);

impl Blocked {
    pub fn all() -> Blocked {
        // SAFETY: zeroes are a valid set, and both sets are locals.
        unsafe {
            let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
            Blocked(before)
        }
    }
}

impl Drop for Blocked {
    fn drop(&mut self) {
        // SAFETY: it only reads the set.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
    }
}

/// Does to the process what the system would for this signal.
pub fn act_by_default(number: c_int) {
    // One that cannot be caught already acts by default.
    let _ = Disposition::SystemDefault.install(number);
    // SAFETY: the set is a local that `sigemptyset` initialises, and the rest takes only numbers.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, number);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
        libc::raise(number);
    }
}

impl System {
    /// Makes this the VM of the command, which `stops` ask to end. Those that the parent ignored stay ignored.
    pub fn take_over_signals(&self, stops: &[i32]) -> io::Result<()> {
        self.has_signals.set(true);
        for &number in stops {
            if Disposition::Stop.install(number)? == Disposition::Ignore {
                Disposition::Ignore.install(number)?;
                COUNTS[number as usize].store(0, SeqCst);
            }
        }
        // Were this ignored, no child would leave a status.
        Disposition::SystemDefault.install(libc::SIGCHLD).map(drop)
    }

    /// Changes what a signal does, and returns what it did.
    pub fn set_disposition(&self, number: i32, disposition: Disposition) -> io::Result<Disposition> {
        self.require_grant()?;
        let before = disposition.install(number)?;
        if number == libc::SIGPIPE {
            self.passes_on_ignored_pipe.set(disposition == Disposition::Ignore);
        }
        Ok(before)
    }

    /// Has a broken pipe be only an error of the write, as it is at first. Children do not inherit that.
    pub fn restore_pipe_signal(&self) -> io::Result<Disposition> {
        let before = self.set_disposition(libc::SIGPIPE, Disposition::Ignore);
        self.passes_on_ignored_pipe.set(false);
        before
    }

    #[inline]
    pub fn has_signal(&self) -> bool {
        self.has_signals.get() && ARRIVED.load(SeqCst) != 0
    }

    /// A signal that has arrived, other than those that are `deferred`.
    pub fn take_signal(&self, deferred: &[i32]) -> Option<i32> {
        let arrived = if self.has_signals.get() { ARRIVED.load(SeqCst) } else { 0 };
        if arrived == 0 {
            return None;
        }
        for number in (1..=LAST as c_int).filter(|number| arrived & bit(*number) != 0 && !deferred.contains(number)) {
            ARRIVED.fetch_and(!bit(number), SeqCst);
            let Ok(count) = COUNTS[number as usize].fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1)) else {
                continue;
            };
            if count > 1 {
                ARRIVED.fetch_or(bit(number), SeqCst);
            }
            return Some(number);
        }
        None
    }

    /// Has a signal that was taken too early wait again.
    pub fn put_back_signal(&self, number: i32) {
        if self.has_signals.get() && (1..=LAST as c_int).contains(&number) {
            note(number);
        }
    }

    /// Whether the VM is the command's, and so has the process's signals.
    pub fn owns_signals(&self) -> bool {
        self.has_signals.get()
    }
}
