# frozen_string_literal: true

require "io/wait"

class SocketError < StandardError; end

# The system's sockets as they are, with addresses that are an Addrinfo or its bytes.
class Socket
  class ResolutionError < SocketError
    def error_code = @error_code
  end

  def self.pair(family, type = :STREAM, protocol = 0, &) = __pair(family, type, protocol, &)

  class << self
    alias socketpair pair
  end

  def initialize(family, type = :STREAM, protocol = 0)
    __open(Socket.__family(family), Socket.__type(type), __as_index(protocol || 0), "socket(2)")
    __prepare
  end

  def bind(address) = __bind(Socket.__bytes(address), Socket.__label("bind(2)", address))
  def listen(backlog) = __listen(backlog)
  def connect(address) = __connect(Socket.__bytes(address), Socket.__label("connect(2)", address), timeout)

  def connect_nonblock(address, exception: true)
    return 0 if __begin_connecting(Socket.__bytes(address), Socket.__label("connect(2)", address), false)

    exception ? raise(IO::EINPROGRESSWaitWritable, "connect(2) would block") : :wait_writable
  rescue Errno::EISCONN
    exception ? raise : 0
  end

  def accept = __with_addrinfo(__accept_as(self.class, true))
  def sysaccept = __with_addrinfo(__accept(nil, true))

  def accept_nonblock(exception: true)
    __with_addrinfo(__accept_as(self.class, false)) || __would_block("accept(2)", exception)
  end

  def recvfrom(length, flags = 0, buffer = nil) = __with_addrinfo(__receive_from(length, flags, buffer))

  def recvfrom_nonblock(length, flags = 0, buffer = nil, exception: true)
    __receive_now(length, flags, buffer, exception) { |data, sender| [data, __addrinfo(sender)] }
  end

  def ipv6only! = setsockopt(IPPROTO_IPV6, IPV6_V6ONLY, 1)

  def __with_addrinfo(pair) = pair && [pair[0], __addrinfo(pair[1])]
end

%w[
  numbers names addrinfo addrinfo_text option ancillary_data interfaces basic_socket ip_sockets
  unix_sockets clients servers
].each { |part| require "socket/#{part}" }

[
  Addrinfo, BasicSocket, IPSocket, Socket, Socket::AncillaryData, Socket::Ifaddr, Socket::Option,
  Socket::ResolutionError, TCPServer, TCPSocket, UDPSocket, UNIXServer, UNIXSocket
].each do |socket_class|
  socket_class.__conceal
  socket_class.singleton_class.__conceal
end
