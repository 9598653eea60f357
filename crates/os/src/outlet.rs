//! Writing to a descriptor without blocking, and holding bytes back for it.
//!
//! Invariant: bytes leave a buffer only once they have been written, so a flush that fails can be tried again.

use std::io::{self, IoSlice};
use std::mem;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, Timespec};
use rustix::fs::{FileType, OFlags};
use rustix::io::{Errno, ReadWriteFlags};
use socket2::SockRef;

use crate::Events;

/// A pipe that holds no more than this takes as much again: it has room for four times as much.
const QUARTER_PIPE: usize = 16 << 10;
/// The most that one system call is given, so that limits are checked between two.
const MOST_WRITTEN: usize = 8 << 20;

/// What a descriptor leads to, as far as waiting for it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Regular,
    Pipe,
    Socket,
    Terminal,
    Other,
}

impl Kind {
    pub fn of(fd: BorrowedFd<'_>) -> Kind {
        match rustix::fs::fstat(fd).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
            Ok(FileType::RegularFile) => Kind::Regular,
            Ok(FileType::Fifo) => Kind::Pipe,
            Ok(FileType::Socket) => Kind::Socket,
            _ if rustix::termios::isatty(fd) => Kind::Terminal,
            _ => Kind::Other,
        }
    }

    /// Writes some of `bytes`, and says how many. `None` if there has been no room within `wait`.
    pub fn write(self, fd: BorrowedFd<'_>, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        if self == Kind::Socket {
            return send(fd, &bytes[..bytes.len().min(MOST_WRITTEN)], wait);
        }
        let Some(room) = self.room(fd, bytes.len(), wait)? else { return Ok(None) };
        unless_again(rustix::io::write(fd, &bytes[..bytes.len().min(room)]))
    }

    /// How much one write can be given without blocking. Another process may change the mode at any time.
    fn room(self, fd: BorrowedFd<'_>, wanted: usize, wait: Duration) -> io::Result<Option<usize>> {
        if matches!(self, Kind::Regular | Kind::Other) {
            return Ok(Some(MOST_WRITTEN));
        }
        let flags = rustix::fs::fcntl_getfl(fd)?;
        // The wrong end of a pipe would never be ready.
        if !flags.intersects(OFlags::WRONLY | OFlags::RDWR) {
            return Err(Errno::BADF.into());
        }
        let blocks = !flags.contains(OFlags::NONBLOCK);
        if (blocks || !wait.is_zero()) && !is_ready(fd, Events::OUT, wait)? {
            return Ok(None);
        }
        let is_roomy = || rustix::io::ioctl_fionread(fd).is_ok_and(|held| held <= QUARTER_PIPE as u64);
        Ok(Some(match self {
            _ if !blocks => MOST_WRITTEN,
            Kind::Pipe if wanted > libc::PIPE_BUF && is_roomy() => QUARTER_PIPE,
            _ => libc::PIPE_BUF,
        }))
    }
}

/// Unlike a write, this raises no `SIGPIPE`, by which a peer could end a host that does not ignore that.
fn send(fd: BorrowedFd<'_>, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
    if !wait.is_zero() && !is_ready(fd, Events::OUT, wait)? {
        return Ok(None);
    }
    let outcome = SockRef::from(&fd).send_with_flags(bytes, libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL);
    unless_again(outcome.map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO)))
}

/// Writes as much of `bytes` as there is room for now.
pub(crate) fn write_at_once(fd: BorrowedFd<'_>, bytes: &[u8]) -> rustix::io::Result<usize> {
    const AT_ITS_POSITION: u64 = u64::MAX;
    let parts = [IoSlice::new(&bytes[..bytes.len().min(MOST_WRITTEN)])];
    rustix::io::pwritev2(fd, &parts, AT_ITS_POSITION, ReadWriteFlags::NOWAIT)
}

/// `None` for an attempt that is to be made again.
pub(crate) fn unless_again<T>(outcome: rustix::io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(Errno::AGAIN | Errno::INTR) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

/// Fills in which events have happened, once any has or `wait` is over.
pub(crate) fn poll(fds: &mut [PollFd<'_>], wait: Duration) -> io::Result<()> {
    let wait = Timespec::try_from(wait).map_err(|_| Errno::INVAL)?;
    unless_again(rustix::event::poll(fds, Some(&wait))).map(drop)
}

pub(crate) fn is_ready(fd: BorrowedFd<'_>, events: Events, wait: Duration) -> io::Result<bool> {
    let mut fds = [PollFd::from_borrowed_fd(fd, events)];
    poll(&mut fds, wait)?;
    Ok(!fds[0].revents().is_empty())
}

/// Bytes that a script has written and the system has not yet taken.
#[derive(Default)]
pub(crate) struct Pending {
    bytes: Vec<u8>,
    /// Whether someone has been told that these bytes could not be written.
    is_reported: bool,
}

impl Pending {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Adds `bytes` and `ending` if all of it then fits in `size`, and returns whether it did.
    #[inline]
    pub fn try_add(&mut self, bytes: &[u8], ending: &[u8], size: usize) -> bool {
        let fits = self.bytes.len() + bytes.len() + ending.len() <= size;
        if fits {
            self.bytes.extend_from_slice(bytes);
            self.bytes.extend_from_slice(ending);
            self.is_reported = false;
        }
        fits
    }

    /// Gives `write` what is held. `None` if it has had no room for all of it.
    pub fn drain(&mut self, mut write: impl FnMut(&[u8]) -> io::Result<Option<usize>>) -> io::Result<Option<()>> {
        while !self.bytes.is_empty() {
            match write(&self.bytes)? {
                None => return Ok(None),
                Some(0) => return Err(io::ErrorKind::WriteZero.into()),
                Some(count) => _ = self.bytes.drain(..count),
            }
        }
        Ok(Some(()))
    }

    /// Notes that the outcome of a drain goes to the script.
    pub fn report<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        self.is_reported |= outcome.is_err();
        outcome
    }

    /// The failure of a drain, unless it has been reported already.
    pub fn report_once<T>(&mut self, outcome: io::Result<T>) -> io::Result<()> {
        match outcome {
            Err(error) if !mem::replace(&mut self.is_reported, true) => Err(error),
            _ => Ok(()),
        }
    }
}
