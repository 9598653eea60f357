//! A VM's descriptors by their numbers.
//!
//! Invariant: a confined VM names, copies and replaces only descriptors that it has opened itself.

use std::fs;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::{Arc, Weak};

use rustix::fs::OFlags;
use rustix::io::Errno;

use crate::open_file::{Lost, OpenFile};
use crate::{Descriptor, Stream, System, lock};

/// The numbers below this are those of the standard streams.
pub(crate) const FIRST_NUMBER: i32 = 3;
/// How many descriptors a confined VM can hold, so that it cannot use up the host's.
const MAX_CONFINED: usize = 256;

#[derive(Default)]
pub(crate) struct Table {
    open: Vec<Weak<OpenFile>>,
    /// Those that stay open although no IO owns them.
    kept: Vec<Arc<OpenFile>>,
    /// What a confined VM has reopened each standard stream as.
    redirected: [Option<Descriptor>; 3],
    lost: Lost,
}

impl Table {
    /// In the child of a `fork`: what the parent could not write, and its failures, stay the parent's.
    pub fn leave_to_parent(&self) {
        self.files().for_each(|file| file.leave_to_parent());
        *lock(&self.lost) = None;
    }

    fn files(&self) -> impl Iterator<Item = Arc<OpenFile>> {
        self.open.iter().filter_map(Weak::upgrade).filter(|file| file.number().is_some())
    }
}

/// Whether `number` is open and would be passed on to a child. Rust opens nothing that way, so it was inherited.
fn is_inheritable(number: i32) -> bool {
    // SAFETY: this only reads a flag, and fails for a number that is not open.
    number >= FIRST_NUMBER && unsafe { libc::fcntl(number, libc::F_GETFD) } == 0
}

/// The numbers past the standard three that a child would be left with.
pub fn inheritable_numbers() -> io::Result<Vec<i32>> {
    let names = fs::read_dir("/dev/fd")?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    Ok(names.iter().filter_map(|name| name.to_str()?.parse().ok()).filter(|&number| is_inheritable(number)).collect())
}

pub(crate) fn set_blocking(fd: BorrowedFd<'_>, blocks: bool) -> io::Result<()> {
    let flags = rustix::fs::fcntl_getfl(fd)?;
    if flags.contains(OFlags::NONBLOCK) == blocks {
        rustix::fs::fcntl_setfl(fd, flags ^ OFlags::NONBLOCK)?;
    }
    Ok(())
}

impl System {
    pub(crate) fn adopt(&self, fd: OwnedFd, may_change: bool) -> Descriptor {
        self.has_loose_ends.set(true);
        let table = &mut *self.table.borrow_mut();
        let file = Arc::new(OpenFile::new(fd, may_change, Arc::clone(&table.lost)));
        table.open.retain(|file| file.strong_count() > 0);
        table.open.push(Arc::downgrade(&file));
        Descriptor::File(file)
    }

    pub(crate) fn check_room(&self) -> io::Result<()> {
        let has_room = self.is_unconfined() || self.table.borrow().files().count() < MAX_CONFINED;
        if has_room { Ok(()) } else { Err(Errno::MFILE.into()) }
    }

    /// The ends for reading and for writing. Neither blocks, since another process may be quicker to a ready pipe.
    pub fn pipe(&self) -> io::Result<[Descriptor; 2]> {
        self.check(|grants| grants.processes)?;
        self.check_room()?;
        let (reader, writer) = io::pipe()?;
        set_blocking(reader.as_fd(), false)?;
        set_blocking(writer.as_fd(), false)?;
        Ok([self.adopt(reader.into(), true), self.adopt(writer.into(), true)])
    }

    /// What the VM has for a standard stream.
    pub fn standard(&self, stream: Stream) -> Descriptor {
        let redirected = self.table.borrow().redirected[stream as usize].clone();
        redirected.unwrap_or_else(|| Descriptor::Host(stream, self.is_exposed(stream)))
    }

    /// The descriptor with this number.
    pub fn descriptor(&self, number: i32) -> io::Result<Descriptor> {
        if let Some(stream) = Stream::numbered(number) {
            return Ok(self.standard(stream));
        }
        if let Some(own) = self.table.borrow().files().find(|file| file.number() == Some(number)) {
            return Ok(Descriptor::File(own));
        }
        if !self.is_unconfined() || !is_inheritable(number) {
            return Err(Errno::BADF.into());
        }
        // SAFETY: the number is open, and has no owner: it is not in the table, an unconfined VM is the only one in its
        // process, and whatever else is opened there is closed on exec.
        let inherited = self.adopt(unsafe { OwnedFd::from_raw_fd(number) }, true);
        self.set_kept(&inherited, true);
        Ok(inherited)
    }

    /// Sets whether `descriptor` stays open when no IO has it.
    pub fn set_kept(&self, descriptor: &Descriptor, is_kept: bool) {
        let Descriptor::File(file) = descriptor else { return };
        let kept = &mut self.table.borrow_mut().kept;
        kept.retain(|other| !Arc::ptr_eq(other, file));
        kept.extend(is_kept.then(|| Arc::clone(file)));
    }

    /// Another descriptor for the same open file, with a number from `least` on. For a confined VM, a stream of the
    /// host's is its own copy.
    pub fn duplicate(&self, original: &Descriptor, least: i32) -> io::Result<Descriptor> {
        if !self.owns(original) {
            return Ok(original.clone());
        }
        self.check_room()?;
        let least = if self.is_unconfined() { least.max(FIRST_NUMBER) } else { FIRST_NUMBER };
        let copy = rustix::io::fcntl_dupfd_cloexec(original.settled()?, least)?;
        Ok(self.adopt(copy, original.may_change(self)))
    }

    fn owns(&self, descriptor: &Descriptor) -> bool {
        matches!(descriptor, Descriptor::File(_)) || self.is_unconfined()
    }

    /// Has `own` lead where `source` does, and gives what to use for it from now on: itself, if both are the VM's.
    pub fn reopen(&self, own: &Descriptor, source: &Descriptor) -> io::Result<Descriptor> {
        if !self.owns(own) || !self.owns(source) {
            return self.duplicate(source, 0);
        }
        match own {
            Descriptor::Host(stream, _) => self.replace_standard(*stream, source.settled()?.as_fd())?,
            Descriptor::File(open) => open.replace(source.settled()?.as_fd(), source.may_change(self))?,
        }
        Ok(own.clone())
    }

    /// Like [`Self::reopen`], for a standard stream. A confined VM changes it only for itself and its children.
    pub fn reopen_standard(&self, stream: Stream, source: &Descriptor) -> io::Result<Descriptor> {
        let reopened = self.reopen(&Descriptor::Host(stream, self.is_exposed(stream)), source)?;
        self.table.borrow_mut().redirected[stream as usize] = Some(reopened.clone());
        Ok(reopened)
    }

    /// Writes what each file has buffered. A failure is left for whoever writes to that file.
    pub fn offer_files(&self) {
        self.table.borrow().files().for_each(|file| file.offer());
    }

    /// Keeps the failure of a write for [`Self::settle`] to report.
    pub(crate) fn note_lost(&self, error: io::Error) {
        *lock(&self.table.borrow().lost) = Some(error);
    }

    pub(crate) fn has_files(&self) -> bool {
        self.table.borrow().files().next().is_some()
    }

    /// Writes what each file has buffered, and reports a failure that no script has been told of.
    pub(crate) fn settle_files(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        let table = self.table.borrow();
        let flushed = table.files().map(|file| file.flush_unseen(is_late)).fold(Ok(()), io::Result::and);
        lock(&table.lost).take().map_or(flushed, Err)
    }
}
