# frozen_string_literal: true

# Connecting to a host, which may have several addresses.
class Socket
  # How long one address has to itself before the next is tried beside it, as RFC 8305 advises.
  HEAD_START = 0.25
  private_constant :HEAD_START

  @falls_back_fast = true

  class << self
    def tcp_fast_fallback = equal?(Socket) ? @falls_back_fast : Socket.tcp_fast_fallback

    def tcp_fast_fallback=(flag)
      equal?(Socket) ? @falls_back_fast = !!flag : Socket.tcp_fast_fallback = flag
    end

    def tcp(host, port, local_host = nil, local_port = nil, **options, &)
      socket = begin
        __dial(host, port, local_host, local_port, nil, **options)
      rescue IO::TimeoutError => e
        raise Errno::ETIMEDOUT, e.message, cause: nil
      end
      __lend(socket, &)
    end

    def unix(path, &) = Addrinfo.unix(path).connect(&)

    # What the block gives for the first candidate that the system does not refuse.
    def __first_working(candidates)
      failure = nil
      candidates.each do |candidate|
        return yield candidate
      rescue SystemCallError => e
        failure = e
      end
      raise failure
    end

    def __dial(host, port, local_host, local_port, label, resolv_timeout: nil, connect_timeout: nil, open_timeout: nil,
               fast_fallback: Socket.tcp_fast_fallback)
      if open_timeout && (connect_timeout || resolv_timeout)
        raise ArgumentError, "Cannot specify open_timeout along with connect_timeout or resolv_timeout"
      end

      deadline = __now + open_timeout if open_timeout
      routes = __routes(host, port, local_host, local_port, resolv_timeout || open_timeout)
      routes.each { |route| route << (label || __label("connect(2)", route[0])) }
      deadline = __now + connect_timeout if connect_timeout
      socket = __race(routes, deadline, (HEAD_START if fast_fallback))
      socket or raise IO::TimeoutError, "user specified timeout for #{host}:#{port}"
    end

    def __now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    # Pairs of a remote address and a local one or `nil`. The families take turns, since one may not work at all.
    def __routes(host, port, local_host, local_port, timeout)
      found = __resolve(host, port, 0, SOCK_STREAM, timeout:).map(&:first)
      first, others = found.partition { |address| __family_of(address) == __family_of(found[0]) }
      remotes = first.zip(others).flatten.compact + others.drop(first.size)
      return remotes.map { |remote| [remote, nil] } unless local_host || local_port

      locals = __resolve(local_host, local_port, 0, SOCK_STREAM, 0, AI_PASSIVE, timeout:).map(&:first)
      routes = remotes.map { |remote| [remote, locals.find { |local| __family_of(local) == __family_of(remote) }] }
      routes.select!(&:last)
      routes.empty? ? raise(SocketError, "no appropriate local address") : routes
    end

    # The first socket to connect by one of `routes`, or `nil` at the deadline.
    def __race(routes, deadline, head_start)
      labels = {}.compare_by_identity
      begin
        loop do
          __start_route(*routes.shift, labels) if routes.any?
          left = deadline && [deadline - __now, 0].max
          _, ready = IO.select(nil, labels.keys, nil, [left, (head_start if routes.any?)].compact.min)
          return ready[0].__setting_up { ready[0].__connected?(labels.delete(ready[0])) } if ready
          return if deadline && __now >= deadline
        rescue SystemCallError
          raise if routes.empty? && labels.empty?
        end
      ensure
        labels.each_key(&:close)
      end
    end

    def __start_route(remote, local, label, labels)
      socket = Socket.new(__family_of(remote), SOCK_STREAM)
      socket.__setting_up do
        socket.bind(local) if local
        socket.__begin_connecting(remote, label, true)
        labels[socket] = label
      end
    end
  end
end
