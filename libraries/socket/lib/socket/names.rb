# frozen_string_literal: true

# Packed addresses, and the names of hosts and services.
class Socket
  # The size of the path in a UNIX address.
  PATH_ROOM = 108
  private_constant :PATH_ROOM

  class ResolutionError
    def __failing_with(code)
      @error_code = code
      self
    end
  end

  class << self
    def sockaddr_in(port, host) = __resolve(host, port)[0][0]
    alias pack_sockaddr_in sockaddr_in

    def sockaddr_un(path)
      address = __unix_address(__string(path))
      __abstract?(address) ? address : address.ljust(PATH_ROOM + 2, "\0")
    end
    alias pack_sockaddr_un sockaddr_un

    def unpack_sockaddr_in(address)
      address = __bytes(address)
      raise ArgumentError, "too short sockaddr" if address.bytesize < 2
      raise ArgumentError, "not an AF_INET/AF_INET6 sockaddr" unless __ip?(__family_of(address))

      __numeric(address).reverse
    end

    def unpack_sockaddr_un(address)
      address = __bytes(address)
      raise ArgumentError, "too short sockaddr" if address.bytesize < 2
      raise ArgumentError, "not an AF_UNIX sockaddr" unless __family_of(address) == AF_UNIX

      __path_of(address)
    end

    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, reverse_lookup = nil)
      is_numeric = __numeric?(reverse_lookup, BasicSocket.do_not_reverse_lookup)
      found = __resolve(host, service, __family(family || 0), __type(type || 0), protocol || 0, flags || 0)
      found.map do |address, *numbers, canonical_name|
        fields = __ip_fields(address, is_numeric)
        fields[2] = canonical_name if canonical_name
        fields + numbers
      end
    end

    def getnameinfo(address, flags = nil)
      flags = __as_index(flags || 0)
      bytes = Addrinfo === address ? address.to_sockaddr : String.try_convert(address)
      __names(bytes || __address_from_fields(address, flags), flags)
    end

    def getservbyname(service, protocol = nil)
      service = __string(service)
      protocol = __string(protocol || "tcp")
      type = { "tcp" => SOCK_STREAM, "udp" => SOCK_DGRAM }[protocol]
      found = type && !service.empty? && __find_addresses(nil, service, [AF_INET, type, 0, 0], nil)
      return __numeric(found[0][0])[1] if Array === found

      Integer(service, exception: false) or raise SocketError, "no such service #{service}/#{protocol}"
    end

    def getservbyport(port, protocol = nil)
      port = __as_index(port)
      raise RangeError, "integer #{port} too #{port < 0 ? "small" : "big"} to convert into `int16_t'" if port >> 16 != 0

      protocol = __string(protocol || "tcp")
      flags = { "tcp" => NI_NUMERICHOST, "udp" => NI_NUMERICHOST | NI_DGRAM }[protocol]
      name = flags && __names(sockaddr_in(port, ""), flags)[1]
      name && name != port.to_s ? name : raise(SocketError, "no such service for port #{port}/#{protocol}")
    end

    def gethostbyname(host)
      warn "Socket.gethostbyname is deprecated; use Addrinfo.getaddrinfo instead.", uplevel: 0
      __host_entry(host) { |address| __host_bytes(address) }
    end

    def gethostbyaddr(bytes, family = nil)
      warn "Socket.gethostbyaddr is deprecated; use Addrinfo#getnameinfo instead.", uplevel: 0
      bytes = __string(bytes).b
      fitting = { 4 => AF_INET, 16 => AF_INET6 }[bytes.bytesize]
      names = fitting && __family(family || fitting) == fitting && __find_names(__ip_address(bytes), NI_NAMEREQD)
      Array === names ? [names[0], [], fitting, bytes] : raise(SocketError, "host not found")
    end

    def __host_entry(host)
      found = __resolve(host, nil, 0, SOCK_STREAM, 0, AI_CANONNAME)
      _, family, _, _, name = found[0]
      [name || __host(host), [], family, *found.filter_map { |address, own| yield(address) if own == family }]
    end

    def __address_from_fields(fields, flags)
      fields = Array.try_convert(fields) or raise TypeError, "expecting String or Array"
      raise ArgumentError, "array size should be 3 or 4, #{fields.size} given" if fields.size < 3

      family, port, name, number = fields
      type = flags.anybits?(NI_DGRAM) ? SOCK_DGRAM : SOCK_STREAM
      __resolve(number || name, port, __family(family || 0), type, 0, number ? AI_NUMERICHOST : 0)[0][0]
    end

    # A list of `[address, family, type, protocol, canonical name]`.
    def __resolve(host, service, family = 0, type = 0, protocol = 0, flags = 0, timeout: nil)
      host = __host(host)
      service = __service(service)
      hints = [family, type, protocol, flags]
      found = __ask_scheduler(host, service, hints) || __find_addresses(host, service, hints, timeout)
      raise IO::TimeoutError, "user specified timeout for #{host}:#{service}" unless found

      __unless_failed("getaddrinfo", found)
    end

    # As `__find_addresses`, if `host` is a name and a fiber scheduler resolves those.
    def __ask_scheduler(host, service, hints)
      scheduler = Fiber.current_scheduler
      return unless host && scheduler.respond_to?(:address_resolve) && hints[3].nobits?(AI_NUMERICHOST)

      numeric = [*hints.take(3), hints[3] | AI_NUMERICHOST]
      return unless __find_addresses(host, service, numeric, nil) == EAI_NONAME

      addresses = Array(scheduler.address_resolve(host.dup.force_encoding(Encoding::UTF_8)))
      found = addresses.map { |address| __find_addresses(__string(address), service, numeric, nil) }.grep(Array)
      found.empty? ? EAI_NONAME : found.flatten(1)
    end

    def __names(address, flags) = __unless_failed("getnameinfo", __find_names(address, flags))

    def __unless_failed(function, answer)
      return answer unless Integer === answer

      raise ResolutionError.new("#{function}: #{__describe_failure(answer)}").__failing_with(answer)
    end

    def __host(host)
      return if host.nil?
      return [host].pack("N").bytes.join(".") if Integer === host

      case (name = __string(host))
      when "", "<any>" then +"0.0.0.0"
      when "<broadcast>" then +"255.255.255.255"
      else name.bytesize < NI_MAXHOST ? name : raise(ArgumentError, "hostname too long (#{name.bytesize})")
      end
    end

    def __service(service)
      return service&.to_s if service.nil? || Integer === service

      name = __string(service)
      name.bytesize < NI_MAXSERV ? name : raise(ArgumentError, "service name too long (#{name.bytesize})")
    end

    # Whether a `reverse_lookup` argument asks that hosts be left as numbers.
    def __numeric?(reverse_lookup, default)
      case reverse_lookup
      when nil then default
      when true, :hostname then false
      when false, :numeric then true
      when Symbol then raise ArgumentError, "invalid reverse_lookup flag: #{reverse_lookup.inspect}"
      else raise TypeError, "wrong argument type #{reverse_lookup.class} (expected Symbol)"
      end
    end

    def __bytes(address) = Addrinfo === address ? address.to_sockaddr : __string(address)
    def __family_of(address) = address.unpack1("S") || AF_UNSPEC

    # What an address that is cut short lacks is zero.
    def __host_bytes(address)
      offset, size = __family_of(address) == AF_INET ? [4, 4] : [8, 16]
      address.b.ljust(offset + size, "\0").byteslice(offset, size)
    end

    def __ip_address(bytes)
      bytes.bytesize == 4 ? [AF_INET, bytes].pack("Sx2a4x8") : [AF_INET6, bytes].pack("Sx6a16x4")
    end

    # The host as numbers, and the port.
    def __numeric(address)
      host, port = __names(address, NI_NUMERICHOST | NI_NUMERICSERV)
      [host, port.to_i]
    end

    def __ip_fields(address, is_numeric)
      host, port = __numeric(address)
      names = is_numeric || __find_names(address, NI_NUMERICSERV)
      [__name_of("AF_", __family_of(address)), port, Array === names ? names[0] : host.dup, host]
    end

    def __unix_address(path)
      return [AF_UNIX, path].pack("Sa*") if path.bytesize <= PATH_ROOM

      raise ArgumentError, "too long unix socket path (#{path.bytesize} bytes given but #{PATH_ROOM} bytes max)"
    end

    # Whether it is outside the file system. Every byte of such a name counts, so it must not be padded.
    def __abstract?(address) = address.bytesize == 2 || address.getbyte(2) == 0
    def __path_of(address) = address.b.byteslice(2..)&.sub(/\0+\z/, "") || String.new

    def __label(function, address)
      "#{function} for #{(Addrinfo === address ? address : Addrinfo.new(__string(address))).inspect_sockaddr}"
    end
  end
end
