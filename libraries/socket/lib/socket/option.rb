# frozen_string_literal: true

class Socket
  # The value of a socket's option, as the system's bytes.
  class Option
    class << self
      def int(family, level, name, value) = new(family, level, name, [__as_index(value)].pack("i"))
      def byte(family, level, name, value) = new(family, level, name, [__as_index(value)].pack("C"))
      def bool(family, level, name, value) = int(family, level, name, value ? 1 : 0)
      def ipv4_multicast_loop(value) = int(AF_INET, IPPROTO_IP, IP_MULTICAST_LOOP, value)
      def ipv4_multicast_ttl(value) = int(AF_INET, IPPROTO_IP, IP_MULTICAST_TTL, value)

      def linger(switch, seconds)
        switch = { true => 1, false => 0, nil => 0 }.fetch(switch) { __as_index(switch) }
        new(AF_UNSPEC, SOL_SOCKET, SO_LINGER, [switch, __as_index(seconds)].pack("i2"))
      end
    end

    def initialize(family, level, name, data)
      @family = Socket.__family(family)
      @level = Socket.__level(@family, level)
      @name = Socket.__option_name(@family, @level, name)
      @data = Socket.__string(data)
    end

    def family = @family
    def level = @level
    def optname = @name
    def data = @data
    alias to_s data

    def unpack(template) = @data.unpack(template)
    def int = Socket.__unpack(@data, "int", 4, "i")[0]
    def byte = Socket.__unpack(@data, "char", 1, "c")[0]
    def bool = (@data.bytesize == 1 ? byte : int) != 0
    def ipv4_multicast_loop = __expect("ipv4_multicast_loop", IPPROTO_IP, IP_MULTICAST_LOOP) && int
    def ipv4_multicast_ttl = __expect("ipv4_multicast_ttl", IPPROTO_IP, IP_MULTICAST_TTL) && int

    def linger
      __expect("linger", SOL_SOCKET, SO_LINGER)
      switch, seconds = Socket.__unpack(@data, "struct linger", 8, "i2")
      [{ 0 => false, 1 => true }.fetch(switch, switch), seconds]
    end

    def __expect(title, level, name)
      (@level == level && @name == name) or raise TypeError, "#{title} socket option expected"
    end

    def inspect
      name = Socket.__short_name_of(Socket.__known_level(@family, @level)&.first, @name)
      value = name && __describe(name)
      level = Socket.__describe_level(@family, @level, "level")
      "#<#{self.class}: #{level} #{name || "optname:#{@name}"} #{value || @data.b.dump}>"
    end

    def __describe(name)
      case [name, @data.bytesize]
      in ["TYPE", 4] then Socket.__name_of("SOCK_", int) || int
      in ["ERROR", 4] then "#{SystemCallError.new(nil, int).message} (#{int})"
      in ["LINGER", 8]
        switch, seconds = linger
        "#{{ true => "on", false => "off" }.fetch(switch, "on(#{switch})")} #{seconds}sec"
      in ["RCVTIMEO" | "SNDTIMEO", 16] then format("%d.%06dsec", *unpack("q2"))
      in ["PEERCRED", 12] then format("pid=%d euid=%d egid=%d (ucred)", *unpack("I3"))
      in [_, 4] then int
      else nil
      end
    end
  end
end
