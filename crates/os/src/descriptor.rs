//! Open files, pipes and standard streams.
//!
//! Invariant: nothing here waits longer than it is told to, but for standard error and [`System::flush_all`]. What a file has
//! buffered is written when its last owner drops it, and a failure then is kept for [`System::flush_all`] to report.

use std::io::{self, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

pub use rustix::event::PollFlags as Events;
use rustix::event::{PollFd, Timespec};
use rustix::fs::{FileType, FlockOperation, Gid, OFlags, Uid};
use rustix::io::{Errno, FdFlags};

use crate::System;
use crate::grants::denied;
use crate::{Owner, Stat, Stream};

const BUFFER_SIZE: usize = 8 << 10;
/// A pipe that is ready takes this much without waiting.
const PIPE_ROOM: usize = libc::PIPE_BUF;
/// A pipe gives no more than this at once.
const PIPE_CAPACITY: usize = 64 << 10;
/// The numbers below this are left free, so that a script can give them to its children.
const FIRST_NUMBER: i32 = 10;
/// How many descriptors a confined VM can hold, so that it cannot use up the host's.
const MAX_CONFINED: usize = 256;

/// Something open. A clone is the same descriptor, which closes when the last clone is dropped.
#[derive(Clone)]
pub enum Descriptor {
    /// One of the host's standard streams, and whether scripts may use the process's descriptor for it.
    Host(Stream, bool),
    File(Arc<OpenFile>),
}

pub struct OpenFile {
    file: std::fs::File,
    /// Only regular files are buffered, and they never make anyone wait.
    is_regular: bool,
    /// Whether the grants let scripts change the file's permissions.
    may_change: bool,
    pending: Mutex<Vec<u8>>,
    lost: Arc<Mutex<Option<io::Error>>>,
}

/// A VM's descriptors. Scripts can name no others by number, unless everything is granted.
#[derive(Default)]
pub(crate) struct Table {
    open: Vec<Weak<OpenFile>>,
    /// Those that stay open although no IO owns them.
    kept: Vec<Descriptor>,
    /// What each standard stream has been reopened as.
    redirected: [Option<Descriptor>; 3],
    lost: Arc<Mutex<Option<io::Error>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OpenFile {
    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut pending = lock(&self.pending);
        if pending.len() + bytes.len() > BUFFER_SIZE {
            let outcome = (&self.file).write_all(&pending);
            pending.clear();
            outcome?;
        }
        if bytes.len() > BUFFER_SIZE { (&self.file).write_all(bytes) } else { pending.write_all(bytes) }
    }

    fn flush(&self) -> io::Result<()> {
        let mut pending = lock(&self.pending);
        let outcome = (&self.file).write_all(&pending);
        pending.clear();
        outcome
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            *lock(&self.lost) = Some(error);
        }
    }
}

/// `None` for an attempt that is to be made again.
fn unless_again<T>(outcome: rustix::io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(Errno::AGAIN | Errno::INTR) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

impl Descriptor {
    pub(crate) fn adopt(system: &System, fd: OwnedFd, may_change: bool) -> io::Result<Descriptor> {
        let fd = if fd.as_raw_fd() < FIRST_NUMBER { rustix::io::fcntl_dupfd_cloexec(&fd, FIRST_NUMBER)? } else { fd };
        let is_regular = FileType::from_raw_mode(rustix::fs::fstat(&fd)?.st_mode) == FileType::RegularFile;
        system.owes_output.set(true);
        let table = &mut *system.table.borrow_mut();
        let lost = Arc::clone(&table.lost);
        let file = Arc::new(OpenFile { file: fd.into(), is_regular, may_change, pending: Mutex::default(), lost });
        table.open.retain(|file| file.strong_count() > 0);
        table.open.push(Arc::downgrade(&file));
        Ok(Descriptor::File(file))
    }

    pub(crate) fn raw(&self) -> BorrowedFd<'_> {
        match self {
            Descriptor::Host(Stream::Input, _) => rustix::stdio::stdin(),
            Descriptor::Host(Stream::Output, _) => rustix::stdio::stdout(),
            Descriptor::Host(Stream::Error, _) => rustix::stdio::stderr(),
            Descriptor::File(open) => open.file.as_fd(),
        }
    }

    pub(crate) fn fd(&self) -> io::Result<BorrowedFd<'_>> {
        if matches!(self, Descriptor::Host(_, false)) { Err(denied()) } else { Ok(self.raw()) }
    }

    /// The descriptor, once nothing that was written to it is still in a buffer.
    fn settled(&self) -> io::Result<BorrowedFd<'_>> {
        if let Descriptor::File(open) = self {
            open.flush()?;
        }
        self.fd()
    }

    /// The descriptor, for a change to the file itself or to how others see it.
    fn changeable(&self, system: &System) -> io::Result<BorrowedFd<'_>> {
        if !matches!(self, Descriptor::File(open) if open.may_change) {
            system.require_grant()?;
        }
        self.settled()
    }

    pub fn number(&self) -> i32 {
        self.raw().as_raw_fd()
    }

    pub fn is_regular(&self) -> bool {
        matches!(self, Descriptor::File(open) if open.is_regular)
    }

    pub fn is_terminal(&self, system: &System) -> bool {
        match self {
            Descriptor::Host(stream, _) => system.is_terminal(*stream),
            Descriptor::File(open) => rustix::termios::isatty(&open.file),
        }
    }

    fn is_ready(&self, events: Events, wait: Duration) -> io::Result<bool> {
        Ok(self.is_regular() || !poll(&[(self.clone(), events)], wait)?[0].is_empty())
    }

    /// Adds about `most` bytes to `buffer`, and from a pipe no more: none at the end. `None` if nothing has come within
    /// `wait`.
    pub fn read(&self, buffer: &mut Vec<u8>, most: usize, wait: Duration) -> io::Result<Option<usize>> {
        let (fd, before) = (self.settled()?, buffer.len());
        if !self.is_ready(Events::IN, wait)? {
            return Ok(None);
        }
        if most >= BUFFER_SIZE && self.is_regular() {
            buffer.reserve(most);
            return unless_again(rustix::io::read(fd, rustix::buffer::spare_capacity(buffer)));
        }
        buffer.resize(before + most.min(PIPE_CAPACITY), 0);
        let count = unless_again(rustix::io::read(fd, &mut buffer[before..]));
        buffer.truncate(before + count.as_ref().map_or(0, |count| count.unwrap_or(0)));
        count
    }

    /// Takes some of `bytes`, and says how many. `None` if there has been no room within `wait`.
    #[inline]
    pub fn write(&self, system: &System, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        let open = match self {
            Descriptor::Host(Stream::Input, _) => return Err(Errno::BADF.into()),
            Descriptor::Host(Stream::Output, _) => return system.write_output(bytes, wait),
            Descriptor::Host(Stream::Error, _) => return system.write_error(bytes).map(|()| Some(bytes.len())),
            Descriptor::File(open) => open,
        };
        if !open.is_regular {
            let piece = &bytes[..bytes.len().min(PIPE_ROOM)];
            let is_ready = self.is_ready(Events::OUT, wait)?;
            return if is_ready { unless_again(rustix::io::write(&open.file, piece)) } else { Ok(None) };
        }
        open.write(bytes).map(|()| Some(bytes.len()))
    }

    /// Writes what is buffered. `None` if there has been no room for all of it within `wait`.
    pub fn flush(&self, system: &System, wait: Duration) -> io::Result<Option<()>> {
        match self {
            Descriptor::Host(Stream::Output, _) => system.try_flush(wait).map(|is_done| is_done.then_some(())),
            Descriptor::Host(..) => Ok(Some(())),
            Descriptor::File(open) => open.flush().map(Some),
        }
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

    pub fn stat(&self) -> io::Result<Stat> {
        Ok(rustix::fs::fstat(self.settled()?)?.into())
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
    pub fn try_lock(&self, operation: i32) -> io::Result<Option<()>> {
        let operation = match operation {
            libc::LOCK_SH => FlockOperation::NonBlockingLockShared,
            libc::LOCK_EX => FlockOperation::NonBlockingLockExclusive,
            libc::LOCK_UN => FlockOperation::NonBlockingUnlock,
            _ => return Err(Errno::INVAL.into()),
        };
        unless_again(rustix::fs::flock(self.settled()?, operation))
    }

    /// The system's `O_` flags.
    pub fn flags(&self) -> io::Result<i32> {
        match self {
            Descriptor::Host(Stream::Input, false) => Ok(libc::O_RDONLY),
            Descriptor::Host(_, false) => Ok(libc::O_WRONLY),
            _ => Ok(rustix::fs::fcntl_getfl(self.raw())?.bits() as i32),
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

    /// Another descriptor for the same open file, with a number from `least` on. A standard stream is its own copy.
    pub fn duplicate(&self, system: &System, least: i32) -> io::Result<Descriptor> {
        let Descriptor::File(open) = self else { return Ok(self.clone()) };
        system.check_room()?;
        Descriptor::adopt(
            system,
            rustix::io::fcntl_dupfd_cloexec(self.settled()?, least.max(FIRST_NUMBER))?,
            open.may_change,
        )
    }

    /// Sets whether it stays open when no IO has it.
    pub fn set_kept(&self, system: &System, is_kept: bool) {
        let kept = &mut system.table.borrow_mut().kept;
        kept.retain(|other| other.number() != self.number());
        kept.extend(is_kept.then(|| self.clone()));
    }
}

/// Which of the events have happened on each descriptor, once any has or `wait` is over.
pub fn poll(wanted: &[(Descriptor, Events)], wait: Duration) -> io::Result<Vec<Events>> {
    let mut fds = Vec::new();
    for (descriptor, events) in wanted {
        fds.push(PollFd::from_borrowed_fd(descriptor.fd()?, *events));
    }
    let wait = Timespec::try_from(wait).map_err(|_| Errno::INVAL)?;
    unless_again(rustix::event::poll(&mut fds, Some(&wait)))?;
    Ok(fds.iter().map(PollFd::revents).collect())
}

impl System {
    pub(crate) fn check_room(&self) -> io::Result<()> {
        let count = || self.table.borrow_mut().open.iter().filter(|file| file.strong_count() > 0).count();
        if self.is_unconfined() || count() < MAX_CONFINED { Ok(()) } else { Err(Errno::MFILE.into()) }
    }

    /// The ends for reading and for writing.
    pub fn pipe(&self) -> io::Result<[Descriptor; 2]> {
        self.check(|grants| grants.processes)?;
        self.check_room()?;
        let (reader, writer) = io::pipe()?;
        Ok([Descriptor::adopt(self, reader.into(), true)?, Descriptor::adopt(self, writer.into(), true)?])
    }

    /// What the VM has for a standard stream: the host's, unless the script has reopened it.
    pub fn standard(&self, stream: Stream) -> Descriptor {
        let redirected = self.table.borrow_mut().redirected[stream as usize].clone();
        redirected.unwrap_or_else(|| Descriptor::Host(stream, self.is_exposed(stream)))
    }

    /// Reopens a standard stream for the VM and its children. The process's own descriptor stays as it is.
    pub fn redirect(&self, stream: Stream, to: Descriptor) {
        self.table.borrow_mut().redirected[stream as usize] = Some(to);
    }

    /// The descriptor with this number.
    pub fn descriptor(&self, number: i32) -> io::Result<Descriptor> {
        if let Some(stream) = Stream::numbered(number) {
            return Ok(self.standard(stream));
        }
        let own =
            self.table.borrow_mut().open.iter().filter_map(Weak::upgrade).find(|open| open.file.as_raw_fd() == number);
        own.map(Descriptor::File).or_else(|| self.inherited(number)).ok_or(Errno::BADF.into())
    }

    /// Opens afresh a descriptor that the process was started with, since safe code cannot adopt a bare number.
    fn inherited(&self, number: i32) -> Option<Descriptor> {
        self.require_grant().ok()?;
        let path = format!("/dev/fd/{number}");
        // The link's own permissions say how the descriptor was opened.
        let bits = self.stat(path.as_bytes(), crate::Links::Keep).ok()?.mode;
        let flags = match (bits & 0o400 != 0, bits & 0o200 != 0) {
            (true, true) => libc::O_RDWR,
            (false, true) => libc::O_WRONLY | libc::O_APPEND,
            _ => libc::O_RDONLY,
        };
        self.open(path.as_bytes(), flags, 0).ok()
    }

    /// Writes what standard output and every open file have buffered, and reports a write that has failed unseen.
    #[inline]
    pub fn flush_all(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        if self.owes_output.get() { self.flush_owed(is_late) } else { Ok(()) }
    }

    fn flush_owed(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        let (output, table) = (self.flush(is_late), self.table.borrow_mut());
        self.owes_output.set(output.is_err() || table.open.iter().any(|file| file.strong_count() > 0));
        let files = table.open.iter().filter_map(Weak::upgrade).map(|open| open.flush()).fold(Ok(()), io::Result::and);
        let lost = lock(&table.lost).take();
        lost.map_or(files, Err).and(output)
    }
}
