//! Open files, pipes and standard streams.
//!
//! Invariant: nothing here waits longer than it is told to.

use std::io::{self, SeekFrom};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::PollFd;
pub use rustix::event::PollFlags as Events;
use rustix::fs::{AtFlags, FlockOperation, Gid, OFlags, Uid};
use rustix::io::{Errno, FdFlags};
use socket2::SockRef;

use crate::grants::denied;
use crate::open_file::OpenFile;
use crate::outlet::{self, Kind, is_ready, unless_again, write_at_once};
use crate::{Bytes, FileType, Owner, Stat, Stream, System};

/// A pipe gives no more than this at once.
const PIPE_CAPACITY: usize = 64 << 10;
/// No datagram is longer, unless its sender has enlarged its buffer.
pub(crate) const MOST_RECEIVED: usize = 256 << 10;

/// Something open. A clone is the same descriptor, which closes when one is closed or the last is dropped.
#[derive(Clone)]
pub enum Descriptor {
    /// One of the host's standard streams, and whether scripts may use the process's descriptor for it.
    Host(Stream, bool),
    File(Arc<OpenFile>),
}

/// The system's descriptor, for the length of a call.
pub(crate) enum Fd {
    Standard(Stream),
    Own(Arc<OwnedFd>),
}

impl AsFd for Fd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Fd::Standard(stream) => stream.fd(),
            Fd::Own(fd) => fd.as_fd(),
        }
    }
}

impl Descriptor {
    /// The descriptor, whether or not scripts may use it.
    pub(crate) fn raw(&self) -> io::Result<Fd> {
        match self {
            Descriptor::Host(stream, _) => Ok(Fd::Standard(*stream)),
            Descriptor::File(open) => open.fd().map(Fd::Own),
        }
    }

    pub(crate) fn fd(&self) -> io::Result<Fd> {
        if matches!(self, Descriptor::Host(_, false)) { Err(denied()) } else { self.raw() }
    }

    /// The descriptor, once it has been given what is buffered, or as much as a pipe has room for.
    pub(crate) fn settled(&self) -> io::Result<Fd> {
        if let Descriptor::File(open) = self {
            open.flush(Duration::ZERO)?;
        }
        self.fd()
    }

    pub(crate) fn may_change(&self, system: &System) -> bool {
        matches!(self, Descriptor::File(open) if open.may_change()) || system.is_unconfined()
    }

    /// The descriptor, for a change to the file itself or to how others see it.
    fn changeable(&self, system: &System) -> io::Result<Fd> {
        if self.may_change(system) { self.settled() } else { Err(denied()) }
    }

    pub fn number(&self) -> io::Result<i32> {
        match self {
            Descriptor::Host(stream, _) => Ok(*stream as i32),
            Descriptor::File(open) => open.number().ok_or(Errno::BADF.into()),
        }
    }

    pub fn is_regular(&self) -> bool {
        matches!(self, Descriptor::File(open) if open.kind() == Kind::Regular)
    }

    pub fn is_terminal(&self, system: &System) -> bool {
        match self {
            Descriptor::Host(stream, _) => system.is_terminal(*stream),
            Descriptor::File(open) => open.kind() == Kind::Terminal,
        }
    }

    /// Adds up to `most` bytes to `buffer`: none at the end. `None` if nothing has come within
    /// `wait`.
    pub fn read(&self, buffer: &mut Vec<u8>, most: usize, wait: Duration) -> io::Result<Option<usize>> {
        if matches!(self, Descriptor::File(open) if open.kind() == Kind::Socket) {
            return receive(self.fd()?.as_fd(), buffer, most.min(MOST_RECEIVED), wait);
        }
        if let Descriptor::File(open) = self
            && wait.is_zero()
            && let Some(outcome) = open.at_once(|fd| read_at_once(fd, buffer, most.min(PIPE_CAPACITY)))
            // A named pipe gives nothing before it has had a writer, too. Only a poll tells that from its end.
            && !matches!(outcome, Ok(Some(0)))
        {
            return outcome;
        }
        let (fd, before) = (self.settled()?, buffer.len());
        if !self.is_regular() && !is_ready(fd.as_fd(), Events::IN, wait)? {
            return Ok(None);
        }
        let most = if self.is_regular() { most } else { most.min(PIPE_CAPACITY) };
        buffer.reserve(most);
        let read = unless_again(rustix::io::read(fd, &mut buffer.spare_capacity_mut()[..most]))?;
        let Some(count) = read.map(|(filled, _)| filled.len()) else { return Ok(None) };
        // SAFETY: the system has just filled that many bytes of the spare capacity.
        unsafe { buffer.set_len(before + count) };
        Ok(Some(count))
    }

    /// Holds `bytes` and `ending` back for a later write if they fit and may wait, and returns whether it did.
    #[inline]
    pub fn try_buffer(&self, system: &System, bytes: &[u8], ending: &[u8]) -> bool {
        match self {
            Descriptor::Host(Stream::Output, _) => system.try_buffer(bytes, ending),
            Descriptor::Host(..) => false,
            // A host's call ends by flushing, and must not wait then for a reader that is its own script.
            Descriptor::File(open) => open.try_buffer(bytes, ending, system.is_unconfined()),
        }
    }

    /// Whether some of what was written to it is still in a buffer.
    pub fn has_pending(&self, system: &System) -> bool {
        match self {
            Descriptor::Host(stream, _) => *stream == Stream::Output && system.pending_output() > 0,
            Descriptor::File(open) => open.has_pending(),
        }
    }

    /// Writes what is buffered and then some of `bytes`, and says how many. `None` if there has been no room within
    /// `wait`.
    pub fn write(&self, system: &System, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        if self.flush(system, wait)?.is_none() {
            return Ok(None);
        }
        // Standard output may lead to the same place, and was written first.
        if !self.is_regular() {
            system.offer_output();
        }
        match self {
            Descriptor::Host(stream, _) => system.write_standard(*stream, bytes, wait),
            Descriptor::File(open) => {
                let outcome = if wait.is_zero() { open.at_once(|fd| write_at_once(fd, bytes)) } else { None };
                outcome.unwrap_or_else(|| open.kind().write(open.fd()?.as_fd(), bytes, wait))
            }
        }
    }

    /// Writes what is buffered. `None` if there has been no room for all of it within `wait`.
    pub fn flush(&self, system: &System, wait: Duration) -> io::Result<Option<()>> {
        match self {
            Descriptor::Host(Stream::Output, _) => system.flush_output(wait),
            Descriptor::Host(..) => Ok(Some(())),
            Descriptor::File(open) => open.flush(wait),
        }
    }

    /// As in Ruby, the process's standard streams stay open.
    pub fn close(&self, system: &System) -> io::Result<()> {
        let Descriptor::File(open) = self else { return Ok(()) };
        system.set_kept(self, false);
        open.close()
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        Ok(rustix::io::pread(self.settled()?, buffer, offset)?)
    }

    pub fn write_at(&self, system: &System, bytes: &[u8], offset: u64) -> io::Result<usize> {
        Ok(rustix::io::pwrite(self.changeable(system)?, bytes, offset)?)
    }

    pub fn seek(&self, to: SeekFrom) -> io::Result<u64> {
        let to = match to {
            SeekFrom::Start(offset) => rustix::fs::SeekFrom::Start(offset),
            SeekFrom::Current(offset) => rustix::fs::SeekFrom::Current(offset),
            SeekFrom::End(offset) => rustix::fs::SeekFrom::End(offset),
        };
        Ok(rustix::fs::seek(self.settled()?, to)?)
    }

    /// Makes this folder the process's current one.
    pub fn enter(&self, system: &System) -> io::Result<()> {
        system.require_grant()?;
        Ok(rustix::process::fchdir(self.fd()?)?)
    }

    /// What is in this folder now, wherever it has moved.
    pub fn list_folder(&self) -> io::Result<Vec<(Bytes, FileType)>> {
        crate::files::entries(rustix::fs::Dir::read_from(self.fd()?)?)
    }

    pub fn stat(&self) -> io::Result<Stat> {
        Stat::at(self.settled()?.as_fd(), "".as_ref(), AtFlags::EMPTY_PATH)
    }

    /// Has the system put the file on its disk.
    pub fn sync(&self) -> io::Result<()> {
        Ok(rustix::fs::fsync(self.settled()?)?)
    }

    pub fn truncate(&self, system: &System, size: u64) -> io::Result<()> {
        Ok(rustix::fs::ftruncate(self.changeable(system)?, size)?)
    }

    pub fn set_permissions(&self, system: &System, bits: u32) -> io::Result<()> {
        Ok(rustix::fs::fchmod(self.changeable(system)?, system.permissions(bits))?)
    }

    pub fn set_owner(&self, system: &System, (user, group): Owner) -> io::Result<()> {
        system.require_grant()?;
        Ok(rustix::fs::fchown(self.fd()?, user.map(Uid::from_raw), group.map(Gid::from_raw))?)
    }

    /// Tries one of the system's `LOCK_` operations. `None` if another's lock is in the way.
    pub fn try_lock(&self, system: &System, operation: i32) -> io::Result<Option<()>> {
        let operation = match operation {
            libc::LOCK_SH => FlockOperation::NonBlockingLockShared,
            libc::LOCK_EX => FlockOperation::NonBlockingLockExclusive,
            libc::LOCK_UN => FlockOperation::NonBlockingUnlock,
            _ => return Err(Errno::INVAL.into()),
        };
        if matches!(self, Descriptor::Host(..)) {
            system.require_grant()?;
        }
        unless_again(rustix::fs::flock(self.settled()?, operation))
    }

    /// The system's `O_` flags.
    pub fn flags(&self) -> io::Result<i32> {
        match self {
            Descriptor::Host(Stream::Input, false) => Ok(libc::O_RDONLY),
            Descriptor::Host(_, false) => Ok(libc::O_WRONLY),
            _ => Ok(rustix::fs::fcntl_getfl(self.raw()?)?.bits() as i32),
        }
    }

    pub fn set_flags(&self, system: &System, flags: i32) -> io::Result<()> {
        Ok(rustix::fs::fcntl_setfl(self.changeable(system)?, OFlags::from_bits_retain(flags as _))?)
    }

    pub fn closes_on_exec(&self) -> io::Result<bool> {
        Ok(rustix::io::fcntl_getfd(self.fd()?)?.contains(FdFlags::CLOEXEC))
    }

    pub fn set_closes_on_exec(&self, system: &System, closes: bool) -> io::Result<()> {
        if !closes || matches!(self, Descriptor::Host(..)) {
            system.require_grant()?;
        }
        Ok(rustix::io::fcntl_setfd(self.fd()?, if closes { FdFlags::CLOEXEC } else { FdFlags::empty() })?)
    }
}

/// [`Descriptor::read`] for a socket, whatever its mode is.
fn receive(fd: BorrowedFd<'_>, buffer: &mut Vec<u8>, most: usize, wait: Duration) -> io::Result<Option<usize>> {
    if !wait.is_zero() && !is_ready(fd, Events::IN, wait)? {
        return Ok(None);
    }
    buffer.reserve(most);
    let outcome = SockRef::from(&fd).recv_with_flags(&mut buffer.spare_capacity_mut()[..most], libc::MSG_DONTWAIT);
    let count = unless_again(outcome.map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO)))?;
    // SAFETY: the system has just filled that many bytes of the spare capacity.
    unsafe { buffer.set_len(buffer.len() + count.unwrap_or(0)) };
    Ok(count)
}

/// Adds up to `most` bytes that are there now to `buffer`. rustix's `preadv2` would need the room to be initialised.
fn read_at_once(fd: BorrowedFd<'_>, buffer: &mut Vec<u8>, most: usize) -> rustix::io::Result<usize> {
    const AT_ITS_POSITION: libc::off_t = -1;
    buffer.reserve(most);
    let room = libc::iovec { iov_base: buffer.spare_capacity_mut().as_mut_ptr().cast(), iov_len: most };
    // SAFETY: `room` is within the spare capacity, which nothing else refers to.
    let count = unsafe { libc::preadv2(fd.as_raw_fd(), &room, 1, AT_ITS_POSITION, libc::RWF_NOWAIT) };
    let Ok(count) = usize::try_from(count) else {
        return Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO));
    };
    // SAFETY: the system has just filled that many bytes of the spare capacity.
    unsafe { buffer.set_len(buffer.len() + count) };
    Ok(count)
}

/// Which of the events have happened on each descriptor, once any has or `wait` is over.
pub fn poll(wanted: &[(Descriptor, Events)], wait: Duration) -> io::Result<Vec<Events>> {
    let held = wanted.iter().map(|(descriptor, _)| descriptor.fd()).collect::<io::Result<Vec<_>>>()?;
    let mut fds: Vec<_> = held.iter().zip(wanted).map(|(fd, (_, events))| PollFd::new(fd, *events)).collect();
    outlet::poll(&mut fds, wait)?;
    Ok(fds.iter().map(PollFd::revents).collect())
}
