//! The machine's network interfaces.

use std::ffi::CStr;
use std::{io, ptr, slice};

use super::checked;
use crate::{Bytes, System};

/// One address of an interface.
pub struct Interface {
    pub name: Bytes,
    pub index: u32,
    pub flags: u32,
    /// Its own, its mask, and either that for broadcasts or that of the other end.
    pub addresses: [Option<Bytes>; 3],
}

/// # Safety
/// `address` must be null, or point to a whole address of the family that it names.
unsafe fn copied(address: *const libc::sockaddr) -> Option<Bytes> {
    // SAFETY: the caller has promised it.
    let length = match i32::from(unsafe { address.as_ref() }?.sa_family) {
        libc::AF_INET => size_of::<libc::sockaddr_in>(),
        libc::AF_INET6 => size_of::<libc::sockaddr_in6>(),
        libc::AF_PACKET => size_of::<libc::sockaddr_ll>(),
        _ => size_of::<libc::sa_family_t>(),
    };
    // SAFETY: that is the length for its family.
    Some(unsafe { slice::from_raw_parts(address.cast::<u8>(), length) }.to_vec())
}

impl System {
    pub fn interfaces(&self) -> io::Result<Vec<Interface>> {
        self.require_grant()?;
        let (mut first, mut all) = (ptr::null_mut(), Vec::new());
        // SAFETY: on success the system gives a list, in which each name ends in a zero and each address is null or
        // whole. All is copied before the list is freed, once.
        unsafe {
            checked(libc::getifaddrs(&mut first) as isize)?;
            let mut next = first;
            while let Some(entry) = next.as_ref() {
                all.push(Interface {
                    name: CStr::from_ptr(entry.ifa_name).to_bytes().to_vec(),
                    index: libc::if_nametoindex(entry.ifa_name),
                    flags: entry.ifa_flags,
                    addresses: [entry.ifa_addr, entry.ifa_netmask, entry.ifa_ifu].map(|address| copied(address)),
                });
                next = entry.ifa_next;
            }
            libc::freeifaddrs(first);
        }
        Ok(all)
    }
}
