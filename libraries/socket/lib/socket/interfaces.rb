# frozen_string_literal: true

class Socket
  # One address of one of the machine's network interfaces.
  class Ifaddr
    class << self
      undef_method :new
    end

    def __set(name, index, flags, *addresses)
      @name = name
      @index = index
      @flags = flags
      addresses.map! { |address| address && Addrinfo.new(address, Socket.__family_of(address)) }
      @address, @mask, @other = addresses
      self
    end

    def name = @name.dup
    def ifindex = @index
    def flags = @flags
    def addr = @address
    def netmask = @mask
    def broadaddr = (@other if @flags.anybits?(IFF_BROADCAST))
    def dstaddr = (@other if @flags.anybits?(IFF_POINTOPOINT))

    def inspect
      bits = (0...@flags.bit_length).map { |place| 1 << place }.select { |bit| @flags.anybits?(bit) }
      names = bits.map { |bit| Socket.__short_name_of("IFF_", bit) || format("%#x", bit) }
      labelled = { "" => addr, "netmask=" => netmask, "broadcast=" => broadaddr, "dstaddr=" => dstaddr }.compact
      parts = [@name, *(names.join(",") if names.any?)]
      labelled.each { |label, address| parts << (label + address.inspect_sockaddr) }
      "#<#{self.class} #{parts.join(" ")}>"
    end
  end

  class << self
    def getifaddrs = __interfaces.map { |fields| Ifaddr.allocate.__set(*fields) }
    def ip_address_list = getifaddrs.select { |each| each.flags.anybits?(IFF_UP) && each.addr&.ip? }.map(&:addr)

    def __interface_name(index)
      __interfaces.rassoc(index)&.first || "ifindex:#{index}"
    rescue Errno::EACCES
      "ifindex:#{index}"
    end
  end
end
