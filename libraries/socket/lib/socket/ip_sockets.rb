# frozen_string_literal: true

# A socket of the Internet's, whose addresses are a host and a port.
class IPSocket < BasicSocket
  def self.getaddress(host) = Socket.__numeric(Socket.__resolve(host, nil)[0][0])[0]

  def addr(reverse_lookup = nil) = __fields(getsockname, reverse_lookup)
  def peeraddr(reverse_lookup = nil) = __fields(getpeername, reverse_lookup)

  def recvfrom(length, flags = 0, buffer = nil)
    data, sender = __receive_from(length, flags, buffer)
    data && [data, __fields(sender, nil)]
  end

  def inspect
    return super if closed?

    family, port, _, host = addr(false)
    "#{super.chop}, #{family}, #{host}, #{port}>"
  rescue IOError, SystemCallError, SocketError
    super
  end

  def __fields(address, reverse_lookup)
    Socket.__ip_fields(address, Socket.__numeric?(reverse_lookup, @is_numeric)) unless address.empty?
  end

  def __label(function, host, port) = "#{function} for #{host.inspect} port #{port || 0}"
end

class TCPSocket < IPSocket
  def self.gethostbyname(host)
    warn "TCPSocket.gethostbyname is deprecated; use Addrinfo.getaddrinfo instead.", uplevel: 0
    Socket.__host_entry(host) { |address| Socket.__numeric(address)[0] }
  end

  def initialize(host, port, local_host = nil, local_port = nil, **options)
    __take_over(Socket.__dial(host, port, local_host, local_port, __label("connect(2)", host, port), **options))
    __prepare
  end
end

class TCPServer < TCPSocket
  def initialize(host = nil, port)
    port = 0 if port.nil? || port == ""
    found = Socket.__resolve(host, port, 0, Socket::SOCK_STREAM, 0, Socket::AI_PASSIVE)
    Socket.__first_working(found) do |address, *kind, _|
      __open(*kind, "socket(2)")
      __prepare.__setting_up do
        setsockopt(Socket::SOL_SOCKET, Socket::SO_REUSEADDR, 1)
        __bind(address, __label("bind(2)", host, port))
        __listen(Socket::SOMAXCONN)
      end
    end
  end

  def listen(backlog) = __listen(backlog)
  def accept = __accept_as(TCPSocket, true)[0]
  def accept_nonblock(exception: true) = __accept_as(TCPSocket, false)&.first || __would_block("accept(2)", exception)
  def sysaccept = __accept(nil, true)[0]
end

class UDPSocket < IPSocket
  def initialize(family = Socket::AF_INET)
    __open(Socket.__family(family), Socket::SOCK_DGRAM, 0, "socket(2) - udp")
    __prepare
  end

  def bind(host, port) = __for_any(host, port) { |address| __bind(address, __label("bind(2)", host, port)) }

  def connect(host, port)
    __for_any(host, port) { |address| __connect(address, __label("connect(2)", host, port), timeout) }
  end

  def send(message, flags = 0, *destination)
    return super if destination.size != 2

    label = __label("sendto(2)", *destination)
    __for_any(*destination) { |address| __send_message(message, flags, address, label, true) }
  end

  def recvfrom_nonblock(length, flags = 0, buffer = nil, exception: true)
    __receive_now(length, flags, buffer, exception) { |data, sender| [data, __fields(sender, nil)] }
  end

  def __for_any(host, port)
    Socket.__first_working(Socket.__resolve(host, port, __family, Socket::SOCK_DGRAM)) { |address, *| yield address }
  end
end
