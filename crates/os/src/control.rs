//! `ioctl` and the commands of `fcntl` that Inlay has no name for. Only the command may use them.

use std::io;
use std::os::fd::{AsFd, AsRawFd};

use nix::errno::Errno;

use crate::{Descriptor, System};

/// A request says in 14 bits how much it reads or writes, so none needs more room than this.
pub const CONTROL_BYTES: usize = 1 << 14;

#[derive(Clone, Copy)]
pub enum Request {
    /// For `ioctl`.
    Device(u32),
    /// For `fcntl`.
    File(i32),
}

pub enum Argument<'a> {
    Number(i32),
    Bytes(&'a mut [u8; CONTROL_BYTES]),
}

impl Descriptor {
    pub fn control(&self, system: &System, request: Request, argument: Argument<'_>) -> io::Result<i32> {
        system.require_process()?;
        let held = self.settled()?;
        let fd = held.as_fd().as_raw_fd();
        let argument = match argument {
            Argument::Number(number) => number as usize,
            Argument::Bytes(bytes) => bytes.as_mut_ptr().expose_provenance(),
        };
        // SAFETY: the bytes have room for any request. A number of 32 bits is no address that the process has mapped,
        // nor is what `pack` gives for a pointer. A script that makes up an address owns the process, and could as
        // well write to it through `/proc`.
        let outcome = unsafe {
            match request {
                Request::Device(request) => libc::ioctl(fd, request as _, argument),
                Request::File(command) => libc::fcntl(fd, command, argument),
            }
        };
        Ok(Errno::result(outcome)?)
    }
}
