//! What scripts can and cannot do with sockets under each grant. Every peer is a server of the test's, on the loopback.

#![cfg(feature = "socket")]

use std::fs;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use inlay::{Builder, ErrorKind, Vm};
use socket2::{MsgHdr, SockRef};

const LOOPBACK: &str = "127.0.0.1";

fn vm(settings: Builder) -> Vm {
    let mut vm = settings.build().unwrap();
    vm.eval::<()>("require 'socket'; nil").unwrap();
    vm
}

fn server() -> (TcpListener, u16) {
    let server = TcpListener::bind((LOOPBACK, 0)).unwrap();
    let port = server.local_addr().unwrap().port();
    (server, port)
}

fn assert_denied(vm: &mut Vm, source: &str) {
    assert_eq!(vm.eval::<()>(source).expect_err(source).class_name(), "Errno::EACCES", "{source}");
}

fn assert_unvisited(server: &TcpListener) {
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
}

/// Every way to open a connection to `port`.
fn connections(port: u16) -> [String; 8] {
    [
        "TCPSocket.new('127.0.0.1', PORT)",
        "TCPSocket.new('localhost', PORT)",
        "TCPSocket.new('0x7f.1', PORT)",
        "Socket.tcp('127.0.0.1', PORT, connect_timeout: 5)",
        "Addrinfo.tcp('127.0.0.1', PORT).connect",
        "Socket.new(:INET).connect(Socket.sockaddr_in(PORT, '127.0.0.1'))",
        "Socket.new(:INET).connect_nonblock(Socket.sockaddr_in(PORT, '127.0.0.1'))",
        "Socket.new(:INET).send('x', Socket::MSG_FASTOPEN, Socket.sockaddr_in(PORT, '127.0.0.1'))",
    ]
    .map(|source| source.replace("PORT", &port.to_string()))
}

#[test]
fn there_is_no_network_without_a_grant() {
    let ((server, port), mut vm) = (server(), vm(Vm::builder()));
    connections(port).iter().for_each(|source| assert_denied(&mut vm, source));
    for source in [
        "TCPServer.new('127.0.0.1', 0)",
        "UDPSocket.new",
        "UNIXSocket.pair",
        "Addrinfo.ip('localhost')",
        "Addrinfo.ip('127.0.0.1').getnameinfo",
        "Socket.gethostname",
        "Socket.ip_address_list",
    ] {
        assert_denied(&mut vm, source);
    }
    assert_unvisited(&server);
    assert_eq!(vm.eval::<String>("Addrinfo.tcp('::1', 80).inspect").unwrap(), "#<Addrinfo: [::1]:80 TCP>");
}

#[test]
fn only_the_granted_address_can_be_reached() {
    let ((granted, port), (other, other_port)) = (server(), server());
    let mut vm = vm(Vm::builder().allow_connect(LOOPBACK, port..=port));
    connections(other_port).iter().for_each(|source| assert_denied(&mut vm, source));
    assert_denied(&mut vm, "TCPServer.new('127.0.0.1', 0)");
    assert_unvisited(&other);
    vm.eval::<()>(&format!("Socket.tcp('localhost', {port}) {{ it.write('hello') }}; nil")).unwrap();
    assert_eq!(io::read_to_string(granted.accept().unwrap().0).unwrap(), "hello");
}

#[test]
fn a_grant_of_ipv6_does_not_reach_ipv4() {
    let (server, port) = server();
    let mut vm = vm(Vm::builder().allow_connect("::/0", ..));
    assert_denied(&mut vm, &format!("TCPSocket.new('127.0.0.1', {port})"));
    // A machine without IPv6 refuses it sooner.
    vm.eval::<()>(&format!("TCPSocket.new('::ffff:127.0.0.1', {port})")).unwrap_err();
    assert_unvisited(&server);
}

#[test]
fn datagrams_go_only_to_granted_addresses() {
    let [granted, other] = [(); 2].map(|()| UdpSocket::bind((LOOPBACK, 0)).unwrap());
    let [port, other_port] = [&granted, &other].map(|socket| socket.local_addr().unwrap().port());
    let mut vm = vm(Vm::builder().allow_connect("127.0.0.0/8", port..=port));
    vm.eval::<()>(&format!("$udp = UDPSocket.new; $udp.connect('127.0.0.1', {port}); nil")).unwrap();
    vm.eval::<()>(&format!("$other = Socket.sockaddr_in({other_port}, '127.0.0.1'); nil")).unwrap();
    assert_denied(&mut vm, &format!("$udp.send('x', 0, '127.0.0.1', {other_port})"));
    assert_denied(&mut vm, "$udp.sendmsg('x', 0, $other)");
    // The system would read an address of no family as one of IPv4.
    assert_denied(&mut vm, "$udp.send('x', 0, $other.bytesplice(0, 2, \"\\0\\0\"))");
    assert_eq!(vm.eval::<i64>("$udp.send('hi', 0)").unwrap(), 2);
    assert_eq!(granted.recv(&mut [0; 8]).unwrap(), 2);
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.recv(&mut [0; 8]).unwrap_err().kind(), io::ErrorKind::WouldBlock);
}

#[test]
fn a_script_serves_where_it_may_listen() {
    let (other, other_port) = server();
    let mut vm = vm(Vm::builder().allow_listen(LOOPBACK, 0..=0));
    assert_denied(&mut vm, &format!("TCPServer.new('127.0.0.1', {other_port})"));
    assert_denied(&mut vm, &format!("TCPSocket.new('127.0.0.1', {other_port})"));
    assert_unvisited(&other);
    let port = vm.eval::<i64>("$server = TCPServer.new('127.0.0.1', 0); $server.addr[1]").unwrap();
    let mut client = TcpStream::connect((LOOPBACK, port as u16)).unwrap();
    client.write_all(b"hello\n").unwrap();
    vm.eval::<()>("peer = $server.accept; peer.write(peer.gets.upcase); peer.close").unwrap();
    let mut reply = String::new();
    client.read_to_string(&mut reply).unwrap();
    assert_eq!(reply, "HELLO\n");
}

#[test]
fn what_could_get_round_a_grant_is_refused() {
    let mut vm = vm(Vm::builder().allow_connect(LOOPBACK, ..).allow_stdin());
    for source in [
        "Socket.new(:INET, :RAW, 1)",
        "Socket.new(:NETLINK, :DGRAM)",
        "Socket.new(:INET).setsockopt(:IP, :OPTIONS, '')",
        "Socket.new(:INET).setsockopt(Socket::Option.linger(true, 60))",
        "Socket.new(:UNIX).setsockopt(:SOCKET, :PASSCRED, 1)",
        "Socket.for_fd(0).getsockname",
        "$pair = UNIXSocket.pair; $pair[0].send_io(2)",
        "$pair[0].sendmsg('x', 0, nil, Socket::AncillaryData.unix_rights($pair[1]))",
    ] {
        assert_denied(&mut vm, source);
    }
    assert_eq!(vm.eval::<i64>("Socket.new(:INET).setsockopt(:TCP, :NODELAY, true)").unwrap(), 0);
    let error = vm.eval::<()>("Array.new(300) { Socket.new(:INET) }").unwrap_err();
    assert_eq!(error.class_name(), "Errno::EMFILE");
}

#[test]
fn no_descriptor_comes_in_by_a_socket() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let mut confined = vm(Vm::builder().allow_read(folder.path()).allow_write(folder.path()));
    confined.eval::<()>(&format!("$server = UNIXServer.new({path:?}); nil")).unwrap();
    // A control message is its length, its level and type (here `SOL_SOCKET` and `SCM_RIGHTS`) and its data.
    let sender = UnixStream::connect(&path).unwrap();
    let rights = [1, 1, sender.as_raw_fd()].map(i32::to_ne_bytes).concat();
    let control = [&(size_of::<usize>() + rights.len()).to_ne_bytes()[..], &rights].concat();
    let data = [io::IoSlice::new(b"x")];
    SockRef::from(&sender).sendmsg(&MsgHdr::new().with_buffers(&data).with_control(&control), 0).unwrap();
    assert_eq!(confined.eval::<()>("$server.accept.recv_io").unwrap_err().class_name(), "SocketError");
}

#[test]
fn unix_sockets_keep_to_the_folder_grants() {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    let servers = ["private", "readable", "both"].map(|folder| {
        fs::create_dir(at(folder)).unwrap();
        UnixListener::bind(at(folder).join("socket")).unwrap()
    });
    symlink("../private/socket", at("both/link")).unwrap();
    symlink(at("private"), at("both/door")).unwrap();
    let mut vm = vm(Vm::builder().allow_read(at("readable")).allow_read(at("both")).allow_write(at("both")));
    for name in ["private/socket", "readable/socket", "both/link", "both/door/socket", "both/../private/socket"] {
        assert_denied(&mut vm, &format!("UNIXSocket.new({:?})", at(name)));
        assert_denied(&mut vm, &format!("Socket.new(:UNIX, :DGRAM).send('x', 0, Socket.sockaddr_un({:?}))", at(name)));
    }
    for name in ["private/new", "readable/new", "both/door/new", "both/../new"] {
        assert_denied(&mut vm, &format!("UNIXServer.new({:?})", at(name)));
    }
    assert_denied(&mut vm, r#"UNIXServer.new("\0inlay-test")"#);
    assert_denied(&mut vm, "UNIXServer.new('')");
    vm.eval::<()>(&format!("UNIXSocket.open({:?}) {{ it.write('hello') }}; nil", at("both/socket"))).unwrap();
    assert_eq!(io::read_to_string(servers[2].accept().unwrap().0).unwrap(), "hello");
}

#[test]
fn a_silent_peer_meets_the_timeout() {
    let (_silent, port) = server();
    let settings = Vm::builder().allow_connect(LOOPBACK, port..=port).allow_listen(LOOPBACK, 0..=0);
    let mut vm = vm(settings.timeout(Duration::from_millis(200)));
    for wait in [
        "peer.read",
        "peer.recv(1, Socket::MSG_WAITALL)",
        "peer.recvmsg",
        "peer.fcntl(4, 0); peer.gets",
        "peer.write('x' * 50_000_000)",
        "text = 'x' * 65_536; loop { peer.send(text, 0) }",
        "Thread.new { peer.read }.join",
        "server = TCPServer.new('127.0.0.1', 0); server.fcntl(4, 0); server.accept",
    ] {
        let error = vm.eval::<()>(&format!("peer = TCPSocket.new('127.0.0.1', {port}); {wait}")).expect_err(wait);
        assert_eq!(error.kind(), ErrorKind::Timeout, "{wait}");
    }
}

#[test]
fn a_grant_is_an_address_and_never_a_name() {
    for network in ["localhost", "127.0.0.1:80", "127.0.0.1/33", "::1/", ""] {
        let error = Vm::builder().allow_connect(network, ..).build().unwrap_err();
        assert!(error.to_string().contains("is not an IP address"), "{error}");
    }
}
