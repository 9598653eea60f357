# frozen_string_literal: true

# How an Addrinfo is shown and marshalled.
class Addrinfo
  # Keeps the names that it was looked up by, where they say more than its numbers.
  def __asked_as(host, service)
    host = nil unless String === host && host != ip_address
    service = nil unless String === service && service != ip_port.to_s
    @asked_as = (service ? "#{host}:#{service}" : host.dup).freeze
    self
  end

  def inspect
    parts = [inspect_sockaddr]
    parts << (Socket.__name_of("PF_", @family) || "PF_(#{@family})") unless @family == 0 || @family == afamily
    parts.push(*__describe_kind, *@canonical_name, *("(#{@asked_as})" if @asked_as))
    "#<#{self.class}: #{parts.join(" ")}>"
  end

  def __describe_kind
    is_ip = Socket.__ip?(@family)
    return "TCP" if is_ip && @type == Socket::SOCK_STREAM && [0, Socket::IPPROTO_TCP].include?(@protocol)
    return "UDP" if is_ip && @type == Socket::SOCK_DGRAM && [0, Socket::IPPROTO_UDP].include?(@protocol)

    type = Socket.__name_of("SOCK_", @type) || "SOCK_#{@type}"
    protocol = (Socket.__name_of("IPPROTO_", @protocol) if is_ip) || "UNKNOWN_PROTOCOL(#{@protocol})"
    [(type if @type != 0), (protocol if @protocol != 0)].compact
  end

  def inspect_sockaddr
    return +(@address.empty? ? "empty-sockaddr" : "too-short-sockaddr") if __address.bytesize < 2

    case afamily
    when Socket::AF_UNSPEC then +"UNSPEC"
    when Socket::AF_INET, Socket::AF_INET6 then __describe_ip
    when Socket::AF_UNIX then __describe_path(unix_path)
    when Socket::AF_PACKET then __describe_link
    else
      name = Socket.__name_of("AF_", afamily)
      name ? "#{name} address format unknown" : "unknown address family #{afamily}"
    end
  end

  def __describe_ip
    size = @address.bytesize
    return "too-short-#{Socket.__name_of("AF_", afamily)}-sockaddr #{size} bytes" if size < (ipv4? ? 16 : 28)

    host, port = ip_unpack
    return host if port == 0

    ipv6? ? "[#{host}]:#{port}" : "#{host}:#{port}"
  end

  def __describe_path(path)
    return +"empty-path-AF_UNIX-sockaddr" if path.empty?
    return "UNIX:#{__hexadecimal(path)}" unless path.match?(/\A[!-~]+\z/)

    path.start_with?("/") ? path : "UNIX #{path}"
  end

  def __describe_link
    protocol, index, hardware, kind, length, bytes = @address.ljust(20, "\0").unpack("x2niSCCa*")
    kind = %w[HOST BROADCAST MULTICAST OTHERHOST OUTGOING LOOPBACK FASTROUTE][kind] || "pkttype=#{kind}"
    link = "#{Socket.__interface_name(index)} hatype=#{hardware}"
    "PACKET[protocol=#{protocol} #{link} #{kind} hwaddr=#{__hexadecimal(bytes[0, length])}]"
  end

  def __hexadecimal(bytes) = bytes.unpack1("H*").scan(/../).join(":")

  def marshal_dump
    name_of = lambda do |prefix, number|
      Socket.__name_of(prefix, number) or raise SocketError, "unknown #{prefix} number: #{number}"
    end
    address = unix? ? unix_path : Socket.__names(__address, Socket::NI_NUMERICHOST | Socket::NI_NUMERICSERV)
    type = @type == 0 ? 0 : name_of["SOCK_", @type]
    protocol = @protocol == 0 ? 0 : name_of["IPPROTO_", @protocol]
    [name_of["AF_", afamily], address, name_of["PF_", @family], type, protocol, @canonical_name, @asked_as]
  end

  def marshal_load(fields)
    raise TypeError, "already initialized socket address" if @address
    raise ArgumentError, "too few elements (#{fields.size} for 7)" if fields.size < 7

    own_family, address, family, type, protocol, canonical_name, @asked_as = fields
    own_family = Socket.__family(own_family)
    flags = Socket::AI_NUMERICHOST | Socket::AI_NUMERICSERV
    address =
      if own_family == Socket::AF_UNIX
        Socket.sockaddr_un(address)
      else
        Socket.__resolve(address[0], address[1], own_family, 0, 0, flags)[0][0]
      end
    protocol = Socket.__number(protocol, "unexpected protocol", "IPPROTO_")
    __set(address, Socket.__family(family), Socket.__type(type), protocol, canonical_name)
  end
end
