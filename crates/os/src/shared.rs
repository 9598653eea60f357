//! Bytes that other processes see too: a file's, or some that only this process's children have.
//!
//! They are read and written by system calls and never mapped, so a file that shrinks is an error and no `SIGBUS`.

use std::io::{self, IoSlice};
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{MemfdFlags, OFlags};
use rustix::io::{Errno, ReadWriteFlags};

use crate::{Descriptor, System};

/// Has a write go where it is told to, in a file that was opened for appending.
const NO_APPEND: ReadWriteFlags = ReadWriteFlags::from_bits_retain(libc::RWF_NOAPPEND as _);

pub struct SharedBytes {
    file: Descriptor,
    appends: bool,
}

impl System {
    /// The bytes of `file`, which must be open for reading and, if it `writes`, for writing. It may then be closed.
    pub fn share_file(&self, file: &Descriptor, writes: bool) -> io::Result<SharedBytes> {
        let flags = rustix::fs::fcntl_getfl(file.fd()?)?;
        if flags.contains(OFlags::WRONLY) || (writes && !flags.contains(OFlags::RDWR)) {
            return Err(Errno::ACCESS.into());
        }
        if !file.stat()?.is_file() {
            return Err(Errno::NODEV.into());
        }
        if writes && !file.may_change(self) {
            return Err(crate::grants::denied());
        }
        Ok(SharedBytes { file: self.duplicate(file, 0)?, appends: flags.contains(OFlags::APPEND) })
    }

    /// `size` zeroes that stay shared across `fork`.
    pub fn share_memory(&self, size: u64) -> io::Result<SharedBytes> {
        self.require_process()?;
        let fd: OwnedFd = rustix::fs::memfd_create("inlay-buffer", MemfdFlags::CLOEXEC)?;
        rustix::fs::ftruncate(&fd, size)?;
        Ok(SharedBytes { file: self.adopt(fd, true), appends: false })
    }
}

impl SharedBytes {
    /// Fills `bytes`, and returns whether the file had that many.
    pub fn read(&self, mut position: u64, mut bytes: &mut [u8]) -> io::Result<bool> {
        while !bytes.is_empty() {
            let count = self.file.read_at(bytes, position)?;
            if count == 0 {
                return Ok(false);
            }
            (bytes, position) = (&mut bytes[count..], position + count as u64);
        }
        Ok(true)
    }

    pub fn write(&self, mut position: u64, mut bytes: &[u8]) -> io::Result<()> {
        let (fd, flags) = (self.file.fd()?, if self.appends { NO_APPEND } else { ReadWriteFlags::empty() });
        while !bytes.is_empty() {
            let count = rustix::io::pwritev2(fd.as_fd(), &[IoSlice::new(bytes)], position, flags)?;
            (bytes, position) = (&bytes[count..], position + count as u64);
        }
        Ok(())
    }

    pub fn close(&self, system: &System) -> io::Result<()> {
        self.file.close(system)
    }
}
