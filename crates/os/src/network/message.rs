//! Sending and receiving with flags, addresses and control messages.
//!
//! Invariant: no descriptor enters or leaves a confined VM this way.

use std::io::{self, IoSlice};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

use socket2::MsgHdr;

use super::{Socket, checked, unless_again};
use crate::descriptor::MOST_RECEIVED;
use crate::{Bytes, Descriptor};

/// More than the system ever has control messages for.
const MOST_CONTROL: usize = 64 << 10;

const WORD: usize = size_of::<usize>();
/// A control message begins with its length, its level and its type, and is padded to a word.
const HEADER: usize = WORD + 2 * size_of::<i32>();

pub struct Control {
    pub level: i32,
    pub kind: i32,
    pub data: Bytes,
}

pub struct Received {
    pub data: Bytes,
    pub sender: Bytes,
    pub flags: i32,
    pub controls: Vec<Control>,
    /// Those that the control messages name. They close when they are dropped.
    pub descriptors: Vec<Descriptor>,
}

fn pack(controls: &[Control]) -> Bytes {
    let mut packed = Vec::new();
    for Control { level, kind, data } in controls {
        packed.extend((HEADER + data.len()).to_ne_bytes());
        packed.extend([level, kind].into_iter().flat_map(|field| field.to_ne_bytes()));
        packed.extend(data);
        packed.resize(packed.len().next_multiple_of(WORD), 0);
    }
    packed
}

fn unpack_next(packed: &mut &[u8]) -> Option<Control> {
    let (&length, rest) = packed.split_first_chunk()?;
    let (&level, rest) = rest.split_first_chunk()?;
    let (&kind, rest) = rest.split_first_chunk()?;
    let length = usize::from_ne_bytes(length).checked_sub(HEADER)?.min(rest.len());
    *packed = rest.get(length.next_multiple_of(WORD)..).unwrap_or_default();
    Some(Control { level: i32::from_ne_bytes(level), kind: i32::from_ne_bytes(kind), data: rest[..length].to_vec() })
}

impl Socket<'_> {
    /// Sends some of `bytes`, and says how many.
    pub fn send(&self, bytes: &[u8], flags: i32, to: Option<&[u8]>, controls: &[Control]) -> io::Result<Option<usize>> {
        if !controls.is_empty() {
            self.system.require_grant()?;
        }
        let destination = to.map(|address| self.system.destination(address)).transpose()?;
        let (parts, packed) = ([IoSlice::new(bytes)], pack(controls));
        let mut header = MsgHdr::new().with_buffers(&parts);
        if !packed.is_empty() {
            header = header.with_control(&packed);
        }
        if let Some(destination) = &destination {
            header = header.with_addr(&destination.address);
        }
        self.system.offer_output();
        unless_again(self.inner().sendmsg(&header, flags | libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL))
    }

    /// How much room a receipt of up to `most` bytes needs.
    pub fn room_for(&self, most: usize) -> usize {
        if most <= MOST_RECEIVED {
            return most;
        }
        (rustix::io::ioctl_fionread(&self.fd).unwrap_or(0) as usize).clamp(MOST_RECEIVED, most)
    }

    /// Receives up to `most` bytes, and up to `most_control` of control messages.
    pub fn receive(&self, most: usize, flags: i32, most_control: usize) -> io::Result<Option<Received>> {
        // The system closes the descriptors that there is no room for.
        let has_control = most_control > 0 && (self.system.is_unconfined() || !self.inner().local_addr()?.is_unix());
        let mut control = vec![0_u8; if has_control { most_control.min(MOST_CONTROL) } else { 0 }];
        let (mut data, mut sender) = (vec![0_u8; most], vec![0_u8; size_of::<libc::sockaddr_storage>()]);
        let mut room = libc::iovec { iov_base: data.as_mut_ptr().cast(), iov_len: most };
        // SAFETY: it has only numbers and pointers, for which zero is valid.
        let mut header: libc::msghdr = unsafe { mem::zeroed() };
        (header.msg_iov, header.msg_iovlen) = (&raw mut room, 1);
        (header.msg_name, header.msg_namelen) = (sender.as_mut_ptr().cast(), sender.len() as _);
        (header.msg_control, header.msg_controllen) = (control.as_mut_ptr().cast(), control.len() as _);
        let flags = flags | libc::MSG_DONTWAIT | libc::MSG_CMSG_CLOEXEC;
        // SAFETY: each pointer in the header is to a live buffer, of the length that is given with it.
        let count = checked(unsafe { libc::recvmsg(self.fd.as_fd().as_raw_fd(), &mut header, flags) });
        let Some(count) = unless_again(count)? else { return Ok(None) };
        data.truncate(count);
        sender.truncate(header.msg_namelen as _);
        control.truncate(header.msg_controllen as _);
        let mut packed = &control[..];
        let controls: Vec<_> = std::iter::from_fn(|| unpack_next(&mut packed)).collect();
        let rights = controls.iter().filter(|each| (each.level, each.kind) == (libc::SOL_SOCKET, libc::SCM_RIGHTS));
        let numbers = rights.flat_map(|control| control.data.as_chunks().0).map(|&number| i32::from_ne_bytes(number));
        // SAFETY: the system has just opened each of these for this process, and nothing else knows of them.
        let descriptors =
            numbers.map(|number| self.system.adopt(unsafe { OwnedFd::from_raw_fd(number) }, true)).collect();
        Ok(Some(Received { data, sender, flags: header.msg_flags, controls, descriptors }))
    }
}
