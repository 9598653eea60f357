//! Sockets, names and network interfaces. An address is the bytes of the system's `sockaddr`.
//!
//! Invariant: nothing here waits. What would have to gives `None`, and is tried again when the reactor says so.

mod interfaces;
mod lookup;
mod message;
mod option;
mod policy;
mod socket;

pub use self::interfaces::Interface;
pub use self::lookup::{Found, Hints, Lookup, LookupError, Names, Question, Resolution};
pub use self::message::{Control, Received};
pub use self::policy::Endpoints;
pub use self::socket::{Progress, Socket};

use std::{io, ptr, slice};

use socket2::{SockAddr, SockAddrStorage};

use crate::Bytes;

/// The system checks the rest, as it does for any program.
fn address_from(bytes: &[u8]) -> io::Result<SockAddr> {
    let mut storage = SockAddrStorage::zeroed();
    if bytes.len() > storage.size_of() as usize {
        return Err(rustix::io::Errno::INVAL.into());
    }
    // SAFETY: the storage is at least that long, and any bytes are valid for it. What they leave of it is zero, so
    // whichever kind of address it is read as is initialised.
    unsafe {
        let target: *mut libc::sockaddr_storage = storage.view_as();
        ptr::copy_nonoverlapping(bytes.as_ptr(), target.cast(), bytes.len());
        Ok(SockAddr::new(storage, bytes.len() as _))
    }
}

fn bytes_of(address: &SockAddr) -> Bytes {
    let length = (address.len() as usize).min(size_of::<libc::sockaddr_storage>());
    // SAFETY: an address has a whole `sockaddr_storage`, which began as zeros.
    unsafe { slice::from_raw_parts(address.as_ptr().cast::<u8>(), length) }.to_vec()
}

/// The outcome of a system call that gives a count, or -1.
fn checked(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::last_os_error())
}

/// `None` for an attempt that is to be made again.
fn unless_again<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => Ok(None),
        outcome => outcome.map(Some),
    }
}
