# frozen_string_literal: true

class Socket
  # A control message, which travels beside a socket's data.
  class AncillaryData
    class << self
      def int(family, level, type, value) = new(family, level, type, [__as_index(value)].pack("i"))

      def unix_rights(*streams)
        raise TypeError, "IO expected" unless streams.all?(IO)

        new(AF_UNIX, SOL_SOCKET, SCM_RIGHTS, streams.map(&:fileno).pack("i*")).__carrying(streams)
      end

      def ip_pktinfo(address, index, local = address)
        data = [__as_index(index), __host(local, AF_INET, "spec_dst"), __host(address, AF_INET, "addr")]
        new(AF_INET, IPPROTO_IP, IP_PKTINFO, data.pack("Ia4a4"))
      end

      def ipv6_pktinfo(address, index)
        new(AF_INET6, IPPROTO_IPV6, IPV6_PKTINFO, [__host(address, AF_INET6, "addr"), __as_index(index)].pack("a16I"))
      end

      def __host(address, family, title)
        address = Socket.__bytes(address)
        return Socket.__host_bytes(address) if Socket.__family_of(address) == family

        raise ArgumentError, "#{title} is not #{Socket.__name_of("AF_", family)} sockaddr"
      end
    end

    def initialize(family, level, type, data)
      @family = Socket.__family(family)
      @level = Socket.__level(@family, level)
      @type = Socket.__message_type(@family, @level, type)
      @data = Socket.__string(data)
    end

    def __carrying(streams)
      @streams = streams.freeze
      self
    end

    # Makes an IO of each descriptor that has come with it.
    def __adopt_descriptors
      return self unless cmsg_is?(SOL_SOCKET, SCM_RIGHTS)

      streams = @data.unpack("i*").map do |number|
        is_socket = IO.for_fd(number, autoclose: false).stat.socket?
        (is_socket ? Socket : IO).for_fd(number)
      end
      __carrying(streams)
    end

    def family = @family
    def level = @level
    def type = @type
    def data = @data
    def int = Socket.__unpack(@data, "int", 4, "i")[0]

    def cmsg_is?(level, type)
      level = Socket.__level(@family, level)
      Socket.__message_type(@family, level, type) == @type && level == @level
    end

    def unix_rights
      cmsg_is?(SOL_SOCKET, SCM_RIGHTS) ? @streams : raise(TypeError, "SCM_RIGHTS ancillary data expected")
    end

    def timestamp
      unit = { SCM_TIMESTAMP => :usec, SCM_TIMESTAMPNS => :nsec }[@type] if @level == SOL_SOCKET && @data.bytesize == 16
      unit ? Time.at(*@data.unpack("q2"), unit) : raise(TypeError, "timestamp ancillary data expected")
    end

    def ip_pktinfo
      __expect("IP_PKTINFO", IPPROTO_IP, IP_PKTINFO, 12)
      index, local, address = @data.unpack("Ia4a4")
      [Addrinfo.new(Socket.__ip_address(address), PF_INET), index, Addrinfo.new(Socket.__ip_address(local), PF_INET)]
    end

    def ipv6_pktinfo
      __expect("IPV6_PKTINFO", IPPROTO_IPV6, IPV6_PKTINFO, 20)
      host, index = @data.unpack("a16I")
      address = Socket.__ip_address(host)
      # An address of one link means nothing without its interface.
      address[24, 4] = [index].pack("I") if Addrinfo.new(address).ipv6_linklocal?
      [Addrinfo.new(address, PF_INET6), index]
    end

    def __expect(title, level, type, size)
      raise TypeError, "#{title} ancillary data expected" unless cmsg_is?(level, type) && @data.bytesize == size
    end

    def ipv6_pktinfo_addr = ipv6_pktinfo[0]
    def ipv6_pktinfo_ifindex = ipv6_pktinfo[1]

    def inspect
      name = Socket.__short_name_of(@level == SOL_SOCKET ? "SCM_" : Socket.__known_level(@family, @level)&.first, @type)
      level = Socket.__describe_level(@family, @level, "cmsg_level")
      "#<#{self.class}: #{level} #{name || "cmsg_type:#{@type}"} #{__describe(name) || @data.b.dump}>"
    end

    def __describe(name)
      case [name, @data.bytesize]
      in ["RIGHTS", _] then @data.unpack("i*").join(" ")
      in ["CREDENTIALS", 12] then format("pid=%d uid=%d gid=%d (ucred)", *@data.unpack("I3"))
      in ["TIMESTAMP", 16] if @level == SOL_SOCKET then timestamp.strftime("%F %T.%6N")
      in ["TIMESTAMPNS", 16] then timestamp.strftime("%F %T.%N")
      in ["HOPLIMIT", 4] then int
      in ["PKTINFO", 12] if @level == IPPROTO_IP
        address, index, local = ip_pktinfo
        "#{address.ip_address} #{Socket.__interface_name(index)} spec_dst:#{local.ip_address}"
      in ["PKTINFO", 20] if @level == IPPROTO_IPV6
        "#{ipv6_pktinfo_addr.ip_address} #{Socket.__interface_name(ipv6_pktinfo_ifindex)}"
      else nil
      end
    end
  end
end
