//! A descriptor that a VM owns.
//!
//! Invariant: what a file has buffered is written when it is closed or dropped. A failure that no script can be told
//! of is kept for [`System::settle`](crate::System::settle) to report.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, mem};

use rustix::io::{Errno, FdFlags};

use crate::outlet::{Kind, Pending, unless_again};
use crate::streams::PATIENCE;
use crate::{Events, lock};

const BUFFER_SIZE: usize = 8 << 10;

/// The last failure of a file that was dropped without being closed.
pub(crate) type Lost = Arc<Mutex<Option<io::Error>>>;

pub struct OpenFile(Mutex<State>);

struct State {
    /// `None` once it is closed. It is shared only for the length of a system call.
    fd: Option<Arc<OwnedFd>>,
    kind: Kind,
    /// The events that the reactor has asked the system to report.
    registered: Events,
    /// Whether the system has refused to read or write it in the way of [`OpenFile::at_once`].
    needs_polling: bool,
    /// Whether the grants let scripts change the file's permissions.
    may_change: bool,
    /// A regular file takes it whenever it is flushed. A pipe or a socket may take only some.
    pending: Pending,
    lost: Lost,
}

impl State {
    /// `None` if there has been no room for all that is buffered within `wait`.
    fn drain(&mut self, mut wait: Duration) -> io::Result<Option<()>> {
        let Some(fd) = &self.fd else { return Err(Errno::BADF.into()) };
        loop {
            let outcome = self.pending.drain(|bytes| self.kind.write(fd.as_fd(), bytes, mem::take(&mut wait)))?;
            if outcome.is_some() || self.kind != Kind::Regular {
                return Ok(outcome);
            }
        }
    }

    fn flush(&mut self, wait: Duration) -> io::Result<Option<()>> {
        let outcome = self.drain(wait);
        self.pending.report(outcome)
    }

    /// Flushes for the last time, and fails if a pipe has no room.
    fn flush_now(&mut self) -> io::Result<()> {
        self.flush(Duration::ZERO)?.ok_or(Errno::AGAIN.into())
    }

    fn flush_unseen(&mut self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        let mut outcome = self.drain(Duration::ZERO);
        while matches!(outcome, Ok(None)) && !is_late() {
            outcome = self.drain(PATIENCE);
        }
        self.pending.report_once(outcome.and_then(|whole| whole.ok_or(Errno::AGAIN.into())))
    }

    /// Some file systems report a failed write only now.
    fn release(&mut self) -> io::Result<()> {
        self.pending = Pending::default();
        let Some(fd) = self.fd.take().and_then(Arc::into_inner) else { return Ok(()) };
        // SAFETY: the number comes from its only owner, which this consumes.
        if unsafe { libc::close(fd.into_raw_fd()) } == 0 {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if self.fd.is_some()
            && let Err(error) = self.flush_unseen(&|| true).and(self.release())
        {
            *lock(&self.lost) = Some(error);
        }
    }
}

impl OpenFile {
    pub(crate) fn new(fd: OwnedFd, may_change: bool, lost: Lost) -> OpenFile {
        let kind = Kind::of(fd.as_fd());
        OpenFile(Mutex::new(State {
            fd: Some(Arc::new(fd)),
            kind,
            registered: Events::empty(),
            needs_polling: false,
            may_change,
            pending: Pending::default(),
            lost,
        }))
    }

    pub(crate) fn fd(&self) -> io::Result<Arc<OwnedFd>> {
        lock(&self.0).fd.clone().ok_or(Errno::BADF.into())
    }

    pub(crate) fn number(&self) -> Option<i32> {
        lock(&self.0).fd.as_ref().map(|fd| fd.as_raw_fd())
    }

    pub(crate) fn kind(&self) -> Kind {
        lock(&self.0).kind
    }

    pub(crate) fn registered(&self) -> Events {
        lock(&self.0).registered
    }

    pub(crate) fn set_registered(&self, events: Events) {
        lock(&self.0).registered = events;
    }

    /// Forgets what is buffered, and that any poll knows of it.
    pub(crate) fn leave_to_parent(&self) {
        let state = &mut *lock(&self.0);
        state.registered = Events::empty();
        state.pending.clear();
    }

    /// Makes a `transfer` with `RWF_NOWAIT`, which never blocks whatever the descriptor's mode is, and so needs no
    /// system call before it. `None` where the system does not offer that.
    pub(crate) fn at_once(
        &self,
        transfer: impl FnOnce(BorrowedFd<'_>) -> rustix::io::Result<usize>,
    ) -> Option<io::Result<Option<usize>>> {
        let state = &mut *lock(&self.0);
        if state.needs_polling || state.kind != Kind::Pipe {
            return None;
        }
        match transfer(state.fd.as_ref()?.as_fd()) {
            Err(Errno::OPNOTSUPP | Errno::NOSYS | Errno::INVAL | Errno::PERM) => {
                state.needs_polling = true;
                None
            }
            outcome => Some(unless_again(outcome)),
        }
    }

    pub(crate) fn may_change(&self) -> bool {
        lock(&self.0).may_change
    }

    pub(crate) fn has_pending(&self) -> bool {
        lock(&self.0).pending.len() > 0
    }

    pub(crate) fn try_buffer(&self, bytes: &[u8], ending: &[u8], may_wait: bool) -> bool {
        let state = &mut *lock(&self.0);
        let is_buffered = state.kind == Kind::Regular || (may_wait && matches!(state.kind, Kind::Pipe | Kind::Socket));
        is_buffered && state.fd.is_some() && state.pending.try_add(bytes, ending, BUFFER_SIZE)
    }

    pub(crate) fn flush(&self, wait: Duration) -> io::Result<Option<()>> {
        lock(&self.0).flush(wait)
    }

    /// Writes what it can, and leaves a failure for the next flush to meet.
    pub(crate) fn offer(&self) {
        let _ = lock(&self.0).drain(Duration::ZERO);
    }

    /// Flushes, and fails only if nobody has been told of the failure.
    pub(crate) fn flush_unseen(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        let state = &mut *lock(&self.0);
        if state.fd.is_some() { state.flush_unseen(is_late) } else { Ok(()) }
    }

    /// Closes the descriptor, even if what it has buffered cannot be written.
    pub(crate) fn close(&self) -> io::Result<()> {
        let state = &mut *lock(&self.0);
        state.flush_now().and(state.release())
    }

    /// Keeps its number, and leads from now on where `source` does.
    pub(crate) fn replace(&self, source: BorrowedFd<'_>, may_change: bool) -> io::Result<()> {
        let state = &mut *lock(&self.0);
        state.flush_now()?;
        // It is shared only if `source` is this very descriptor.
        if let Some(fd) = state.fd.as_mut().and_then(Arc::get_mut) {
            rustix::io::dup2(source, fd)?;
            (state.kind, state.may_change) = (Kind::of(source), may_change);
            (state.registered, state.needs_polling) = (Events::empty(), false);
            rustix::io::fcntl_setfd(fd, FdFlags::CLOEXEC)?;
        }
        Ok(())
    }
}
