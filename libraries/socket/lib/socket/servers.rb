# frozen_string_literal: true

# Servers on every address of a host, and loops that serve them.
class Socket
  # Where a datagram has come from, and the way to answer it.
  class UDPSource
    def initialize(remote_address, local_address, &reply)
      @remote_address = remote_address
      @local_address = local_address
      @reply = reply
    end

    def remote_address = @remote_address
    def local_address = @local_address
    def reply(message) = @reply.call(message)
    def inspect = "#<#{self.class}: #{@remote_address.inspect_sockaddr} to #{@local_address.inspect_sockaddr}>"
  end

  # How often to look for a port that is free on all of a host's addresses.
  PORT_TRIES = 100
  private_constant :PORT_TRIES

  class << self
    def tcp_server_sockets(host = nil, port, &) = __lend(__servers(host, port, SOCK_STREAM), &)

    def tcp_server_loop(host = nil, port, &block)
      tcp_server_sockets(host, port) { |sockets| accept_loop(sockets, &block) }
    end

    def unix_server_loop(path, &block) = unix_server_socket(path) { |socket| accept_loop(socket, &block) }

    def udp_server_loop(host = nil, port, &block)
      udp_server_sockets(host, port) { |sockets| udp_server_loop_on(sockets, &block) }
    end

    def udp_server_loop_on(sockets, &block) = loop { udp_server_recv(IO.select(sockets)[0], &block) }

    def accept_loop(*sockets)
      sockets = sockets.flatten(1)
      raise ArgumentError, "no sockets" if sockets.empty?

      loop do
        IO.select(sockets)[0].each do |server|
          accepted = server.accept_nonblock(exception: false)
          yield(*accepted) unless accepted == :wait_readable
        end
      end
    end

    def unix_server_socket(path)
      path = File.path(path) unless String === path && path.start_with?("\0")
      is_file = !path.empty? && !path.start_with?("\0")
      File.unlink(path) if is_file && !File.symlink?(path) && File.socket?(path) && File.owned?(path)
      server = Addrinfo.unix(path).listen
      return server unless block_given?

      begin
        yield server
      ensure
        server.close
        File.unlink(path) if is_file
      end
    end

    def udp_server_sockets(host = nil, port, &)
      sockets = __servers(host, port, SOCK_DGRAM)
      # A socket on every interface must be told which one a datagram came by, to answer from there.
      sockets.each do |socket|
        socket.local_address.ipv6? ? socket.setsockopt(:IPV6, :RECVPKTINFO, 1) : socket.setsockopt(:IP, :PKTINFO, 1)
      end
      __lend(sockets, &)
    end

    def udp_server_recv(sockets)
      sockets.each do |socket|
        message, sender, _, *controls = socket.recvmsg_nonblock(exception: false)
        yield message, __source(socket, sender, controls) unless message == :wait_readable
      end
    end

    def __source(socket, sender, controls)
      own = socket.local_address
      arrival = controls.find { |control| control.cmsg_is?(:IPV6, :PKTINFO) || control.cmsg_is?(:IP, :PKTINFO) }
      host, = arrival && (own.ipv6? ? arrival.ipv6_pktinfo : arrival.ip_pktinfo)
      is_own = !host || host.ip_address == own.ip_address
      return UDPSource.new(sender, own) { |reply| socket.send(reply, 0, sender) } if is_own

      local = Addrinfo.udp(host.ip_address, own.ip_port)
      UDPSource.new(sender, local) { |reply| socket.sendmsg(reply, 0, sender, arrival) }
    end

    def __servers(host, port, type)
      addresses = Addrinfo.getaddrinfo(host, port, nil, type, nil, AI_PASSIVE).uniq(&:to_sockaddr)
      tries = addresses[0].ip_port == 0 ? PORT_TRIES : 1
      begin
        __bind_all(addresses, (SOMAXCONN if type == SOCK_STREAM))
      rescue Errno::EADDRINUSE
        (tries -= 1) > 0 ? retry : raise
      end
    end

    # Sockets on one port of those addresses that can be used.
    def __bind_all(addresses, backlog)
      sockets = []
      failure = nil
      addresses.each do |address|
        address = address.family_addrinfo(address.ip_address, sockets[0].local_address.ip_port) if sockets.any?
        sockets << address.__bound(backlog)
      rescue Errno::EADDRINUSE
        sockets.each(&:close)
        raise
      rescue SystemCallError => e
        failure = e
      end
      sockets.empty? ? raise(failure) : sockets
    end
  end
end
