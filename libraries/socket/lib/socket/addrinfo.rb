# frozen_string_literal: true

# An address, with the family, type and protocol of the sockets that it is for.
class Addrinfo
  class << self
    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, timeout: nil)
      numbers = [Socket.__family(family || 0), Socket.__type(type || 0), protocol || 0, flags || 0]
      Socket.__resolve(host, service, *numbers, timeout:).map do |address, *fields|
        Addrinfo.allocate.__set(address, *fields).__asked_as(host, service)
      end
    end

    def foreach(host, service, family = nil, type = nil, protocol = nil, flags = nil, timeout: nil, &)
      Addrinfo.getaddrinfo(host, service, family, type, protocol, flags, timeout:).each(&)
    end

    def ip(host)
      address, family = Socket.__resolve(host, nil)[0]
      Addrinfo.allocate.__set(address, family, 0, 0).__asked_as(host, nil)
    end

    def tcp(host, port) = Addrinfo.getaddrinfo(host, port, nil, Socket::SOCK_STREAM, Socket::IPPROTO_TCP)[0]
    def udp(host, port) = Addrinfo.getaddrinfo(host, port, nil, Socket::SOCK_DGRAM, Socket::IPPROTO_UDP)[0]

    def unix(path, type = nil)
      Addrinfo.allocate.__set(Socket.sockaddr_un(path), Socket::PF_UNIX, Socket.__type(type || :STREAM), 0)
    end
  end

  def initialize(address, family = nil, type = nil, protocol = nil)
    raise TypeError, "already initialized socket address" if @address

    numbers = [Socket.__family(family || 0), Socket.__type(type || 0), __as_index(protocol || 0)]
    fields = Array.try_convert(address)
    fields ? __from_fields(fields, *numbers) : __set(Socket.__string(address).b, *numbers)
  end

  def __from_fields((name, port_or_path, host_name, host), family, type, protocol)
    own_family = Socket.__number(Socket.__string(name), "unknown address family", "AF_", "PF_")
    if own_family == Socket::AF_UNIX
      return __set(Socket.sockaddr_un(port_or_path), Socket::PF_UNIX, Socket::SOCK_STREAM, 0)
    end
    raise SocketError, "unexpected address family" unless Socket.__ip?(own_family)

    family = own_family if family == Socket::PF_UNSPEC
    port = __as_index(port_or_path)
    flags = Socket::AI_NUMERICHOST | Socket::AI_NUMERICSERV
    # The system has no ports for a raw socket.
    hints = type == Socket::SOCK_RAW ? [Socket::SOCK_DGRAM, 0] : [type == 0 ? Socket::SOCK_DGRAM : type, protocol]
    found = Socket.__resolve(Socket.__string(host), port, family, *hints, flags)
    __set(found[0][0], family, type, protocol).__asked_as(host_name && Socket.__string(host_name), nil)
  end

  def __set(address, family, type, protocol, canonical_name = nil)
    @address = address
    @family = family
    @type = type
    @protocol = protocol
    @canonical_name = canonical_name&.freeze
    self
  end

  def to_sockaddr = __address.dup
  alias to_s to_sockaddr

  def __address = @address || raise(TypeError, "uninitialized socket address")

  def afamily = Socket.__family_of(__address)
  def pfamily = __address && @family
  def socktype = __address && @type
  def protocol = __address && @protocol
  def canonname = __address && @canonical_name
  def ip? = Socket.__ip?(afamily)
  def ipv4? = afamily == Socket::AF_INET
  def ipv6? = afamily == Socket::AF_INET6
  def unix? = afamily == Socket::AF_UNIX
  def ip_unpack = ip? ? Socket.__numeric(@address) : raise(SocketError, "need IPv4 or IPv6 address")
  def ip_address = ip_unpack[0]
  def ip_port = ip_unpack[1]
  def unix_path = unix? ? Socket.__path_of(@address) : raise(SocketError, "need AF_UNIX address")

  def getnameinfo(flags = nil)
    Socket.__names(__address, __as_index(flags || 0) | (socktype == Socket::SOCK_DGRAM ? Socket::NI_DGRAM : 0))
  end

  def ipv4_private? = __ipv4?(10, 8) || __ipv4?(0xac1, 12) || __ipv4?(0xc0a8, 16)
  def ipv4_loopback? = __ipv4?(127, 8)
  def ipv4_multicast? = __ipv4?(0xe, 4)
  def ipv6_unspecified? = __ipv6?(0, 128)
  def ipv6_loopback? = __ipv6?(1, 128)
  def ipv6_multicast? = __ipv6?(0xff, 8)
  def ipv6_linklocal? = __ipv6?(0xfe80 >> 6, 10)
  def ipv6_sitelocal? = __ipv6?(0xfec0 >> 6, 10)
  def ipv6_unique_local? = __ipv6?(0xfc >> 1, 7)
  def ipv6_v4mapped? = __ipv6?(0xffff, 96)
  def ipv6_v4compat? = __ipv6?(0, 96) && !__ipv6?(0, 127)
  def ipv6_mc_nodelocal? = __multicast_scope?(1)
  def ipv6_mc_linklocal? = __multicast_scope?(2)
  def ipv6_mc_sitelocal? = __multicast_scope?(5)
  def ipv6_mc_orglocal? = __multicast_scope?(8)
  def ipv6_mc_global? = __multicast_scope?(14)

  # Whether the first `bits` bits of the host's address are `prefix`.
  def __ipv4?(prefix, bits) = ipv4? && __starts_with?(prefix, bits)
  def __ipv6?(prefix, bits) = ipv6? && __starts_with?(prefix, bits)
  def __starts_with?(prefix, bits) = Socket.__host_bytes(@address).unpack1("B#{bits}").to_i(2) == prefix
  def __multicast_scope?(scope) = ipv6_multicast? && (Socket.__host_bytes(@address).getbyte(1) & 15) == scope

  def ipv6_to_ipv4
    return unless ipv6_v4mapped? || ipv6_v4compat?

    host = Socket.__host_bytes(@address).byteslice(12, 4)
    Addrinfo.allocate.__set(Socket.__ip_address(host), Socket::PF_INET, @type, @protocol)
  end

  def family_addrinfo(*parts)
    raise ArgumentError, "no address specified" if parts.empty?
    return __same_kind(*parts) if Addrinfo === parts[0]

    if ip?
      raise ArgumentError, "IP address needs host and port but #{parts.size} arguments given" if parts.size != 2

      Addrinfo.getaddrinfo(*parts, pfamily, socktype, protocol)[0]
    elsif unix?
      raise ArgumentError, "UNIX socket needs single path argument but #{parts.size} arguments given" if parts.size != 1

      Addrinfo.unix(parts[0])
    else
      raise ArgumentError, "unexpected family"
    end
  end

  def __same_kind(other, *rest)
    raise ArgumentError, "too many arguments" unless rest.empty?
    return other if pfamily == other.pfamily && socktype == other.socktype

    raise ArgumentError, "Addrinfo type mismatch"
  end

  def connect(timeout: nil, &) = Socket.__lend(__connect_from(nil, timeout), &)
  def connect_from(*local, timeout: nil, &) = Socket.__lend(__connect_from(family_addrinfo(*local), timeout), &)
  def connect_to(*remote, timeout: nil, &) = Socket.__lend(family_addrinfo(*remote).__connect_from(self, timeout), &)
  def bind(&) = Socket.__lend(__bound(nil), &)
  def listen(backlog = Socket::SOMAXCONN, &) = Socket.__lend(__bound(backlog), &)

  # A socket of its kind, which is closed if the block fails to set it up.
  def __socket
    socket = Socket.new(pfamily, socktype, protocol)
    socket.__setting_up do
      socket.ipv6only! if ipv6?
      yield socket
    end
  end

  def __connect_from(local, timeout)
    __socket do |socket|
      socket.bind(local) if local
      socket.__connect(@address, Socket.__label("connect(2)", self), timeout)
    rescue IO::TimeoutError
      raise Errno::ETIMEDOUT, "user specified timeout for #{inspect_sockaddr}", cause: nil
    end
  end

  def __bound(backlog)
    __socket do |socket|
      socket.setsockopt(Socket::SOL_SOCKET, Socket::SO_REUSEADDR, 1) unless unix?
      socket.bind(self)
      socket.listen(backlog) if backlog
    end
  end
end
