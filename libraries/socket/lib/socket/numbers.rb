# frozen_string_literal: true

# From the names that scripts may give for the system's numbers, such as `:INET` or "SOCK_STREAM", and back.
class Socket
  # For each level, the prefix of its options and what messages call it.
  LEVELS = {
    SOL_SOCKET => %w[SO_ socket], IPPROTO_IP => %w[IP_ IP], IPPROTO_IPV6 => %w[IPV6_ IPv6],
    IPPROTO_TCP => %w[TCP_ TCP], IPPROTO_UDP => %w[UDP_ UDP]
  }.freeze
  # Second names of numbers, and values that share the prefix of the options.
  UNSHOWN = /F_(?:LOCAL|ROUTE)\z|\AIPPROTO_HOPOPTS|\AIP_(?:DEFAULT|MAX|PMTUDISC)_|_RTHDR_TYPE_|_GET_FILTER/
  private_constant :LEVELS, :UNSHOWN

  class << self
    def __string(value) = String.try_convert(value) || __not_a_string(value)

    def __not_a_string(value)
      kind = [nil, true, false].include?(value) ? value.inspect : value.class
      raise TypeError, "no implicit conversion of #{kind} into String"
    end

    def __number(value, complaint, *prefixes)
      return value if Integer === value

      name = Symbol === value ? value.name : String.try_convert(value)
      return __as_index(value) unless name

      known = prefixes.map { |prefix| name.start_with?(prefix) ? name : prefix + name }
      found = known.find { |each| each.b.match?(/\A\w+\z/) && Constants.const_defined?(each, false) }
      found ? Constants.const_get(found) : raise(SocketError, "#{complaint}: #{name}")
    end

    def __family(value) = __number(value, "unknown socket domain", "AF_", "PF_")
    def __type(value) = __number(value, "unknown socket type", "SOCK_")
    def __ip?(family) = family == AF_INET || family == AF_INET6

    def __level(family, value)
      return SOL_SOCKET if %w[SOCKET SOL_SOCKET].include?(Symbol === value ? value.name : String.try_convert(value))

      __number(value, "unknown protocol level", *("IPPROTO_" if __ip?(family)))
    end

    def __known_level(family, level) = (LEVELS[level] if level == SOL_SOCKET || __ip?(family))

    def __option_name(family, level, value)
      prefix, title = __known_level(family, level)
      prefix ? __number(value, "unknown #{title} level option name", prefix) : __as_index(value)
    end

    def __message_type(family, level, value)
      prefix, title = level == SOL_SOCKET ? %w[SCM_ UNIX] : __known_level(family, level)
      prefix ? __number(value, "unknown #{title} control message", prefix) : __as_index(value)
    end

    # The constant that has this prefix and this value.
    def __name_of(prefix, number)
      names = (@names ||= {})[prefix] ||= begin
        fitting = Constants.constants.map(&:name).select { |name| name.start_with?(prefix) }.grep_v(UNSHOWN)
        fitting.sort.reverse.to_h { |name| [Constants.const_get(name), name.b.freeze] }
      end
      names[number]&.dup
    end

    def __short_name_of(prefix, number) = prefix && __name_of(prefix, number)&.delete_prefix(prefix)

    # How an option or a control message shows its family and its level.
    def __describe_level(family, level, label)
      name = level == SOL_SOCKET ? "SOCKET" : (__short_name_of("IPPROTO_", level) if __ip?(family))
      "#{__short_name_of("AF_", family) || "family:#{family}"} #{name || "#{label}:#{level}"}"
    end

    # The fields of a C value, which must have the size of its type.
    def __unpack(data, type, size, template)
      return data.unpack(template) if data.bytesize == size

      raise TypeError, "size differ.  expected as sizeof(#{type})=#{size} but #{data.bytesize}"
    end
  end
end
