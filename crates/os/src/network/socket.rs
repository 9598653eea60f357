//! Making sockets, and joining them to others.

use std::io;
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::io::Errno;
use socket2::{SockRef, Type};

use super::{bytes_of, unless_again};
use crate::descriptor::Fd;
use crate::grants::denied;
use crate::outlet::is_ready;
use crate::table::set_blocking;
use crate::{Bytes, Descriptor, Events, System};

/// Flags that may come with a socket's type. Every socket gets both.
const TYPE_FLAGS: i32 = libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;

/// A descriptor as a socket, for the length of a call.
pub struct Socket<'a> {
    pub(super) system: &'a System,
    pub(super) fd: Fd,
}

/// How far a connection has come.
pub enum Progress {
    Connected,
    /// [`Socket::is_connected`] tells when it ends.
    Begun,
    /// A UNIX server has no room in its queue. Nothing tells when it has.
    Crowded,
}

impl System {
    pub fn new_socket(&self, family: i32, kind: i32, protocol: i32) -> io::Result<Descriptor> {
        self.check_socket(family, kind & !TYPE_FLAGS, protocol)?;
        let socket = socket2::Socket::new_raw(family.into(), Type::from(kind | TYPE_FLAGS), Some(protocol.into()))?;
        Ok(self.adopt(socket.into(), true))
    }

    pub fn socket_pair(&self, family: i32, kind: i32, protocol: i32) -> io::Result<[Descriptor; 2]> {
        self.check_socket(family, kind & !TYPE_FLAGS, protocol)?;
        let pair = socket2::Socket::pair_raw(family.into(), Type::from(kind | TYPE_FLAGS), Some(protocol.into()))?;
        Ok([pair.0, pair.1].map(|socket| self.adopt(socket.into(), true)))
    }

    /// A standard stream of the host's may be a socket, which a confined VM must not use as one.
    pub fn socket(&self, descriptor: &Descriptor) -> io::Result<Socket<'_>> {
        if descriptor.may_change(self) { Ok(Socket { system: self, fd: descriptor.settled()? }) } else { Err(denied()) }
    }
}

impl Socket<'_> {
    pub(super) fn inner(&self) -> SockRef<'_> {
        SockRef::from(&self.fd)
    }

    /// For the calls that have no flag to say so. A script, or whoever else has the socket, may have changed its mode.
    fn never_blocking(&self) -> io::Result<SockRef<'_>> {
        set_blocking(self.fd.as_fd(), false).map(|()| self.inner())
    }

    pub fn bind(&self, address: &[u8]) -> io::Result<()> {
        self.inner().bind(&self.system.own_address(&self.inner(), address)?)
    }

    pub fn listen(&self, backlog: i32) -> io::Result<()> {
        self.system.check_listening(&self.inner())?;
        self.inner().listen(backlog)
    }

    pub fn connect(&self, address: &[u8]) -> io::Result<Progress> {
        let destination = self.system.destination(address)?;
        match self.never_blocking()?.connect(&destination.address) {
            Ok(()) => Ok(Progress::Connected),
            Err(error) => match Errno::from_io_error(&error) {
                Some(Errno::INPROGRESS | Errno::ALREADY | Errno::INTR) => Ok(Progress::Begun),
                Some(Errno::AGAIN) if destination.address.is_unix() => Ok(Progress::Crowded),
                _ => Err(error),
            },
        }
    }

    /// Whether a connection that has begun is made. It fails if the connection has.
    pub fn is_connected(&self) -> io::Result<bool> {
        if !is_ready(self.fd.as_fd(), Events::OUT, Duration::ZERO)? {
            return Ok(false);
        }
        self.inner().take_error()?.map_or(Ok(true), Err)
    }

    /// The next connection, and its peer's address.
    pub fn accept(&self) -> io::Result<Option<(Descriptor, Bytes)>> {
        self.system.check_room()?;
        let accepted = unless_again(self.never_blocking()?.accept4(TYPE_FLAGS))?;
        Ok(accepted.map(|(socket, peer)| (self.system.adopt(socket.into(), true), bytes_of(&peer))))
    }

    pub fn shut_down(&self, how: Shutdown) -> io::Result<()> {
        self.inner().shutdown(how)
    }

    pub fn own_address(&self) -> io::Result<Bytes> {
        Ok(bytes_of(&self.inner().local_addr()?))
    }

    pub fn peer_address(&self) -> io::Result<Bytes> {
        Ok(bytes_of(&self.inner().peer_addr()?))
    }
}
