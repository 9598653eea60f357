//! Which sockets a confined VM may make, and which addresses it may give them.
//!
//! Invariant: the address that is checked is the one that the system gets.

use std::ffi::OsStr;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Bound;
use std::ops::RangeBounds;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use socket2::{SockAddr, SockRef};

use super::{address_from, bytes_of};
use crate::grants::denied;
use crate::{Grants, Links, Right, System};

/// Some ports of the addresses in one network.
#[derive(Clone, Debug)]
pub struct Endpoints {
    network: IpAddr,
    /// How many of an address's last bits may differ from the network's.
    free_bits: u32,
    ports: (Bound<u16>, Bound<u16>),
}

impl Endpoints {
    /// `network` is an address, or one with the length of its prefix, as in `10.0.0.0/8`.
    pub fn parse(network: &str, ports: (Bound<u16>, Bound<u16>)) -> Option<Endpoints> {
        let (address, prefix) = network.split_once('/').map_or((network, None), |(left, right)| (left, Some(right)));
        let network: IpAddr = address.parse().ok()?;
        let all_bits = if network.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS };
        let prefix = prefix.map_or(Some(all_bits), |prefix| prefix.parse().ok())?;
        let free_bits = all_bits.checked_sub(prefix)?;
        let network = if free_bits <= Ipv4Addr::BITS { network.to_canonical() } else { network };
        Some(Endpoints { network, free_bits, ports })
    }

    /// An IPv4 address that is written as an IPv6 one counts as what it is.
    fn contains(&self, address: IpAddr, port: u16) -> bool {
        let difference = match (self.network, address.to_canonical()) {
            (IpAddr::V4(network), IpAddr::V4(address)) => u128::from(network.to_bits() ^ address.to_bits()),
            (IpAddr::V6(network), IpAddr::V6(address)) => network.to_bits() ^ address.to_bits(),
            _ => return false,
        };
        difference.unbounded_shr(self.free_bits) == 0 && self.ports.contains(&port)
    }
}

impl Grants {
    pub(super) fn has_network(&self) -> bool {
        !self.peers.is_empty() || !self.listeners.is_empty()
    }

    fn may_listen(&self, address: IpAddr, port: u16) -> bool {
        self.listeners.iter().any(|endpoints| endpoints.contains(address, port))
    }
}

/// An address that may be reached.
pub(super) struct Destination {
    pub address: SockAddr,
    /// The file that the address names by its descriptor, so that no change of a link can lead elsewhere.
    _file: Option<OwnedFd>,
}

/// The path of a UNIX address. One that is abstract or empty is in no folder, so no grant covers it.
fn path_of(address: &SockAddr) -> io::Result<Vec<u8>> {
    let bytes = bytes_of(address);
    let path = bytes.get(size_of::<libc::sa_family_t>()..).and_then(|rest| rest.split(|&byte| byte == 0).next());
    path.filter(|path| address.is_unix() && !path.is_empty()).map(<[u8]>::to_vec).ok_or_else(denied)
}

impl System {
    /// A confined VM has only TCP, UDP and UNIX sockets.
    pub(super) fn check_socket(&self, family: i32, kind: i32, protocol: i32) -> io::Result<()> {
        match (family, kind, protocol) {
            (libc::AF_INET | libc::AF_INET6, libc::SOCK_STREAM, 0 | libc::IPPROTO_TCP)
            | (libc::AF_INET | libc::AF_INET6, libc::SOCK_DGRAM, 0 | libc::IPPROTO_UDP) => {
                self.check(Grants::has_network)
            }
            (libc::AF_UNIX, ..) => self.check(|grants| {
                grants.has_network()
                    || grants.processes
                    || grants.folders.iter().any(|folder| folder.right == Right::Write)
            }),
            _ => self.require_grant(),
        }?;
        self.check_room()
    }

    /// Where to connect or to send to, if that is granted.
    pub(super) fn destination(&self, bytes: &[u8]) -> io::Result<Destination> {
        let address = address_from(bytes)?;
        if self.is_unconfined() {
            return Ok(Destination { address, _file: None });
        }
        let Some(mut peer) = address.as_socket() else { return self.unix_destination(&path_of(&address)?) };
        // The system takes these to mean this machine.
        match peer.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => peer.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => peer.set_ip(Ipv6Addr::LOCALHOST.into()),
            ip if ip.to_canonical().is_unspecified() => peer.set_ip(Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()),
            _ => {}
        }
        let is_granted = self.grants.borrow().peers.iter().any(|endpoints| endpoints.contains(peer.ip(), peer.port()));
        if is_granted { Ok(Destination { address: peer.into(), _file: None }) } else { Err(denied()) }
    }

    fn unix_destination(&self, path: &[u8]) -> io::Result<Destination> {
        let entry = self.reach(path, &[Right::Read, Right::Write], Links::Follow)?;
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file = rustix::fs::openat(entry.parent(), &entry.name, flags, Mode::empty())?;
        Ok(Destination { address: SockAddr::unix(format!("/proc/self/fd/{}", file.as_raw_fd()))?, _file: Some(file) })
    }

    /// What to bind `socket` to, if that is granted.
    pub(super) fn own_address(&self, socket: &SockRef<'_>, bytes: &[u8]) -> io::Result<SockAddr> {
        let address = address_from(bytes)?;
        if self.is_unconfined() {
            return Ok(address);
        }
        let Some(own) = address.as_socket() else { return self.own_unix_address(&path_of(&address)?) };
        self.check_listener(socket, own).map(|()| own.into())
    }

    /// Peers are told this path, so it is the real one and not one by way of a descriptor.
    fn own_unix_address(&self, path: &[u8]) -> io::Result<SockAddr> {
        let entry = self.reach(path, &[Right::Write], Links::Keep)?;
        let folder = Path::new(OsStr::from_bytes(path)).parent().ok_or_else(denied)?;
        let folder = self.real_path(Path::new(".").join(folder).as_os_str().as_bytes())?;
        let real = Path::new(OsStr::from_bytes(&folder)).join(&entry.name);
        SockAddr::unix(real).map_err(|_| rustix::io::Errno::NAMETOOLONG.into())
    }

    fn check_listener(&self, socket: &SockRef<'_>, own: SocketAddr) -> io::Result<()> {
        let grants = self.grants.borrow();
        if !grants.may_listen(own.ip(), own.port()) {
            return Err(denied());
        }
        // `::` would take the connections of IPv4 too.
        let is_dual = own.ip() == Ipv6Addr::UNSPECIFIED && !socket.only_v6()?;
        if is_dual && !grants.may_listen(Ipv4Addr::UNSPECIFIED.into(), own.port()) {
            socket.set_only_v6(true)?;
        }
        Ok(())
    }

    /// To listen gives an address to a socket that has none, and one that has tried to connect may have kept its own.
    pub(super) fn check_listening(&self, socket: &SockRef<'_>) -> io::Result<()> {
        let Some(own) = socket.local_addr()?.as_socket().filter(|_| !self.is_unconfined()) else { return Ok(()) };
        // Its port may be the one that the system chose for port 0.
        let any_port = SocketAddr::new(own.ip(), 0);
        self.check_listener(socket, own).or_else(|_| self.check_listener(socket, any_port))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoints(network: &str) -> Endpoints {
        Endpoints::parse(network, (Bound::Included(80), Bound::Excluded(82))).unwrap()
    }

    #[test]
    fn a_network_holds_the_addresses_with_its_prefix() {
        for (network, address, is_held) in [
            ("127.1.0.0/16", "127.1.255.255", true),
            ("127.1.0.0/16", "127.2.0.0", false),
            ("127.0.0.1", "127.0.0.0", false),
            ("127.0.0.1", "::ffff:127.0.0.1", true),
            ("::ffff:127.0.0.0/104", "127.9.9.9", true),
            ("0.0.0.0/0", "127.0.0.1", true),
            ("0.0.0.0/0", "::1", false),
            ("::/0", "::1", true),
            ("::/0", "::ffff:127.0.0.1", false),
        ] {
            let held = [79, 80, 81, 82].map(|port| endpoints(network).contains(address.parse().unwrap(), port));
            assert_eq!(held, [false, is_held, is_held, false], "{address} in {network}");
        }
    }

    #[test]
    fn no_address_stands_for_one_that_is_not_granted() {
        let system = System::default();
        let listeners = vec![Endpoints::parse("127.0.0.1", (Bound::Unbounded, Bound::Unbounded)).unwrap()];
        system.grant(Grants { peers: vec![endpoints("0.0.0.0/8")], listeners, ..Grants::default() });
        let this_machine = bytes_of(&SocketAddr::from((Ipv4Addr::UNSPECIFIED, 80)).into());
        assert!(system.destination(&this_machine).is_err());
        let unbound = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        assert!(system.check_listening(&SockRef::from(&unbound)).is_err());
    }
}
