# The input is a packed address, or after three numbers the data of an option or of ancillary data. The VM has no
# grant, so nothing is looked up or sent.
require "socket"

REFUSALS = [SocketError, ArgumentError, TypeError, SystemCallError, SecurityError].freeze
NUMERIC = Socket::NI_NUMERICHOST | Socket::NI_NUMERICSERV
QUESTIONS = Addrinfo.instance_methods(false).grep(/\?\z/) + %i[inspect ip_unpack unix_path ipv6_to_ipv4 afamily]

def exercise(bytes)
  attempt(*REFUSALS) { use_address(Addrinfo.new(bytes)) }
  attempt_each(%i[unpack_sockaddr_in unpack_sockaddr_un sockaddr_un], *REFUSALS) { |name| Socket.public_send(name, bytes) }
  attempt(*REFUSALS) { Socket.getnameinfo(bytes, NUMERIC) }
  attempt(*REFUSALS) { Addrinfo.new(["AF_INET6", 80, nil, bytes]).inspect }
  *numbers, data = bytes.unpack("C3a*")
  return unless numbers.all?

  use(Socket::AncillaryData.new(*numbers, data), %i[inspect int unix_rights timestamp ip_pktinfo ipv6_pktinfo])
  use(Socket::Option.new(*numbers, data), %i[inspect int byte bool linger ipv4_multicast_ttl ipv4_multicast_loop])
end

def use(object, names) = attempt_each(names, *REFUSALS) { |name| object.public_send(name) }

def use_address(address)
  use(address, QUESTIONS)
  Marshal.load(Marshal.dump(address)).inspect
end
