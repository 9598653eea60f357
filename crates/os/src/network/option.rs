//! A socket's options, as bytes.

use std::io;
use std::os::fd::{AsFd, AsRawFd};

use libc::SOL_SOCKET;

use super::{Socket, checked};
use crate::Bytes;

/// Room for the longest value, which is that of `TCP_INFO`.
const MOST_BYTES: usize = 1024;

/// Whether a confined VM may use an option. Of the others, some route packets by way of other hosts, join groups,
/// give a socket an address or hand out descriptors.
fn is_harmless(level: i32, name: i32) -> bool {
    use libc::*;
    let harmless: &[i32] = match level {
        SOL_SOCKET => &[
            SO_ACCEPTCONN,
            SO_BROADCAST,
            SO_DOMAIN,
            SO_ERROR,
            SO_KEEPALIVE,
            SO_LINGER,
            SO_OOBINLINE,
            SO_PEERCRED,
            SO_PROTOCOL,
            SO_RCVBUF,
            SO_RCVLOWAT,
            SO_RCVTIMEO,
            SO_REUSEADDR,
            SO_SNDBUF,
            SO_SNDTIMEO,
            SO_TIMESTAMP,
            SO_TYPE,
        ],
        IPPROTO_TCP => &[
            TCP_CORK,
            TCP_DEFER_ACCEPT,
            TCP_INFO,
            TCP_KEEPCNT,
            TCP_KEEPIDLE,
            TCP_KEEPINTVL,
            TCP_MAXSEG,
            TCP_NODELAY,
            TCP_QUICKACK,
            TCP_USER_TIMEOUT,
        ],
        IPPROTO_IP => &[IP_PKTINFO, IP_TOS, IP_TTL],
        IPPROTO_IPV6 => &[IPV6_RECVPKTINFO, IPV6_UNICAST_HOPS, IPV6_V6ONLY],
        _ => &[],
    };
    harmless.contains(&name)
}

/// Whether this has `close` wait for the peer, which no limit could cut short.
fn makes_closing_wait(level: i32, name: i32, value: &[u8]) -> bool {
    let fields = value.as_chunks::<4>().0;
    (level, name) == (SOL_SOCKET, libc::SO_LINGER) && fields.iter().take(2).all(|&field| field != [0; 4])
}

impl Socket<'_> {
    pub fn option(&self, level: i32, name: i32) -> io::Result<Bytes> {
        if !is_harmless(level, name) {
            self.system.require_grant()?;
        }
        // Its length would count instructions of 8 bytes each.
        let unit = if (level, name) == (SOL_SOCKET, libc::SO_GET_FILTER) { 8 } else { 1 };
        let (mut value, mut length) = (vec![0; MOST_BYTES], (MOST_BYTES / unit) as libc::socklen_t);
        let fd = self.fd.as_fd().as_raw_fd();
        // SAFETY: the system writes no more than `length` units, which `value` has.
        checked(unsafe { libc::getsockopt(fd, level, name, value.as_mut_ptr().cast(), &mut length) } as isize)?;
        value.truncate(length as usize * unit);
        Ok(value)
    }

    pub fn set_option(&self, level: i32, name: i32, value: &[u8]) -> io::Result<()> {
        if !is_harmless(level, name) || makes_closing_wait(level, name, value) {
            self.system.require_grant()?;
        }
        let (fd, length) = (self.fd.as_fd().as_raw_fd(), value.len().try_into().unwrap_or(libc::socklen_t::MAX));
        // SAFETY: the system only reads `value`, and no more than `length` bytes of it.
        checked(unsafe { libc::setsockopt(fd, level, name, value.as_ptr().cast(), length) } as isize).map(drop)
    }
}
