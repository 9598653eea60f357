# Addresses, options and control messages as values. Nothing here reaches a network.
require "socket"

def show
  p yield
rescue => e
  puts "#{e.class}: #{e.message}"
end

addresses = [
  Addrinfo.tcp("127.0.0.1", 80), Addrinfo.udp("::1", "53"), Addrinfo.ip("::ffff:10.1.2.3"), Addrinfo.tcp("", 1),
  Addrinfo.ip("ff02::1"), Addrinfo.ip("fe80::1"), Addrinfo.ip("172.31.0.1"), Addrinfo.unix("/a"),
  Addrinfo.unix("a b", :DGRAM), Addrinfo.new(["AF_INET", 3, "name", "224.0.0.1"], nil, :STREAM)
]
questions = Addrinfo.instance_methods(false).grep(/\?\z/).sort
addresses.each do |address|
  p address, address.marshal_dump, questions.select { address.public_send(it) }, address.ipv6_to_ipv4
  p Marshal.load(Marshal.dump(address)).to_sockaddr == address.to_sockaddr
end
p addresses[0].instance_variables, Addrinfo.new(""), Addrinfo.new("\0\0")
p Socket.unpack_sockaddr_in(Socket.sockaddr_in(80, "::1")), Socket.unpack_sockaddr_un(Socket.sockaddr_un("path"))
p Socket.getaddrinfo("127.0.0.1", 7, :INET, :STREAM), IPSocket.getaddress("0x7f.1")
show { Addrinfo.getaddrinfo("name", 80, nil, nil, nil, Socket::AI_NUMERICHOST) }
show { Addrinfo.ip("a\0") }
show { Addrinfo.ip("a" * 2000) }
show { Addrinfo.unix("a" * 109) }
show { Addrinfo.unix("a").ip_port }
show { Addrinfo.allocate.ip? }
show { Socket.unpack_sockaddr_in("") }
show { Socket.new(:INET, :CATS) }

show { Socket::Option.bool(:INET, :SOCKET, :KEEPALIVE, true) }
show { Socket::Option.linger(2, 3).then { [it, it.linger] } }
show { Socket::Option.int(:INET, :SOCKET, :ERROR, Errno::ECONNREFUSED::Errno) }
show { Socket::Option.new(99, 77, 88, "ab") }
show { Socket::Option.new(:INET, :TCP, :NODELAY, "ab").int }
show { Socket::Option.new(:UNIX, :TCP, :NODELAY, "") }
show { Socket::AncillaryData.unix_rights($stdin, $stdout) }
show { Socket::AncillaryData.ipv6_pktinfo(Addrinfo.ip("::1"), 0).then { [it, it.ipv6_pktinfo] } }
show { Socket::AncillaryData.ip_pktinfo(Addrinfo.ip("127.0.0.1"), 0).ip_pktinfo }
show { Socket::AncillaryData.new(:INET, :IP, :RIGHTS, "") }
["\xFF", "\xFF\xFF", ""].each do |host|
  short = Addrinfo.new([Socket::AF_INET6, host].pack("Sx6a*"))
  show { [short.ipv6_to_ipv4, short.ipv6_mc_global?, short.ipv6_multicast?, short.ipv6_unspecified?] }
end
