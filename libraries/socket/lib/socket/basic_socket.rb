# frozen_string_literal: true

# What every kind of socket can do.
class BasicSocket
  # A size that any message and its control messages fit in.
  UNBOUNDED = 1 << 30
  private_constant :UNBOUNDED

  undef_method :initialize

  @is_numeric = true

  class << self
    def do_not_reverse_lookup = equal?(BasicSocket) ? @is_numeric : BasicSocket.do_not_reverse_lookup

    def do_not_reverse_lookup=(flag)
      equal?(BasicSocket) ? @is_numeric = !!flag : BasicSocket.do_not_reverse_lookup = flag
    end

    def for_fd(number)
      socket = allocate
      socket.__open_number(number)
      socket.__prepare
    end

    def __pair(family, type, protocol)
      pair = [allocate, allocate]
      pair[0].__open_pair(pair[1], Socket.__family(family), Socket.__type(type), __as_index(protocol || 0))
      pair.each { |socket| socket.__prepare }
      return pair unless block_given?

      begin
        yield pair
      ensure
        pair.each(&:close)
      end
    end

    # Gives back a socket or a list of them, or has the block use it and then closes it.
    def __lend(sockets)
      return sockets unless block_given?

      begin
        yield sockets
      ensure
        Array === sockets ? sockets.each(&:close) : sockets.close
      end
    end
  end

  def self.new(*arguments, **options)
    warn "#{self}::new() does not take block; use #{self}::open() instead", uplevel: 0 if block_given?
    super(*arguments, **options, &nil)
  end

  def __prepare
    @is_numeric = BasicSocket.do_not_reverse_lookup
    self
  end

  # Closes the socket unless the block comes to its end.
  def __setting_up
    yield
    is_ready = true
    self
  ensure
    close unless is_ready
  end

  def do_not_reverse_lookup = @is_numeric

  def do_not_reverse_lookup=(flag)
    @is_numeric = !!flag
  end

  def close_read = (close unless __close_half(true))
  def close_write = (close unless __close_half(false))
  def shutdown(how = nil) = __shut_down(Socket.__number(how || Socket::SHUT_RDWR, "unknown shutdown argument", "SHUT_"))

  def getsockopt(level, name)
    family = __family
    level = Socket.__level(family, level)
    name = Socket.__option_name(family, level, name)
    Socket::Option.new(family, level, name, __option(level, name))
  end

  def setsockopt(*arguments)
    arguments = [arguments[0].level, arguments[0].optname, arguments[0].data] if arguments.size == 1
    raise ArgumentError, "wrong number of arguments (given #{arguments.size}, expected 3)" if arguments.size != 3

    level, name, value = arguments
    family = __family unless Integer === level && Integer === name
    level = Socket.__level(family, level)
    name = Socket.__option_name(family, level, name) if family
    value = value ? 1 : 0 if value == true || value == false
    __set_option(level, name, Integer === value ? [value].pack("i") : Socket.__string(value))
  end

  def getpeereid
    unless __family == Socket::AF_UNIX
      raise NoMethodError.new("undefined method 'getpeereid' for an instance of #{self.class}", :getpeereid)
    end

    __option(Socket::SOL_SOCKET, Socket::SO_PEERCRED).unpack("x4I2")
  end

  def local_address = __addrinfo(getsockname)
  def remote_address = __addrinfo(getpeername)

  def connect_address
    address = local_address
    raise SocketError, "unbound IP socket" if address.ip? && address.ip_port == 0
    raise SocketError, "unbound Unix socket" if address.unix? && address.unix_path.empty?

    loopback = address.ip? && { "0.0.0.0" => "127.0.0.1", "::" => "::1", "::ffff:0.0.0.0" => "::1" }[address.ip_address]
    loopback ? Addrinfo.new(Socket.sockaddr_in(address.ip_port, loopback), address.pfamily, address.socktype) : address
  end

  def __family = Socket.__family_of(getsockname)
  def __type = __option(Socket::SOL_SOCKET, Socket::SO_TYPE).unpack1("i")
  def __addrinfo(address) = Addrinfo.allocate.__set(address, Socket.__family_of(address), __type, 0)

  def __connect(address, label, timeout)
    return 0 if __begin_connecting(address, label, true)

    until __connected?(label)
      IO.select(nil, [self], nil, timeout) or raise IO::TimeoutError, "Connect timed out!"
    end
    0
  end

  # The next connection as a `socket_class`, and its peer's address.
  def __accept_as(socket_class, waits)
    accepted = __accept(socket_class.allocate, waits)
    accepted[0].__prepare if accepted
    accepted
  end

  def __would_block(function, raises)
    raises ? raise(IO::EAGAINWaitReadable, "#{function} would block") : :wait_readable
  end

  def send(message, flags = 0, address = nil)
    address &&= Socket.__bytes(address)
    __send_message(message, flags, address, address ? "sendto(2)" : "send(2)", true)
  end

  def sendmsg(message, flags = 0, address = nil, *controls) = __send_with(message, flags, address, controls, true)

  def sendmsg_nonblock(message, flags = 0, address = nil, *controls, exception: true)
    count = __send_with(message, flags, address, controls, false)
    count || (exception ? raise(IO::EAGAINWaitWritable, "sendmsg(2) would block") : :wait_writable)
  end

  def __send_with(message, flags, address, controls, waits)
    fields = controls.flat_map do |control|
      fields = Array.try_convert(control) || [control.level, control.type, control.data]
      raise ArgumentError, "an argument for control message should be [level, type, data] array" if fields.size != 3

      control = Socket::AncillaryData.new(__family, *fields)
      [control.level, control.type, control.data]
    end
    __send_message(message, flags || 0, address && Socket.__bytes(address), "sendmsg(2)", waits, *fields)
  end

  def recv(length, flags = 0, buffer = nil) = __receive_from(length, flags, buffer)&.first

  def recv_nonblock(length, flags = 0, buffer = nil, exception: true)
    __receive_now(length, flags, buffer, exception) { |data, _| data }
  end

  # The data and its sender, or `nil` at the end of a stream.
  def __receive_from(length, flags, buffer)
    raise IOError, "recv for buffered IO" if __buffered?

    __delivered(__receive(length, flags || 0, 0, false, "recvfrom(2)", true), buffer)
  end

  # Yields what `__receive_from` would give, if that is there now.
  def __receive_now(length, flags, buffer, raises)
    raise IOError, "recvfrom for buffered IO" if __buffered?

    received = __receive(length, flags || 0, 0, false, "recvfrom(2)", false)
    return __would_block("recvfrom(2)", raises) unless received

    received = __delivered(received, buffer)
    received && yield(*received)
  end

  def __delivered((data, sender), buffer)
    data = Socket.__string(buffer).then { |text| text.replace(data.force_encoding(text.encoding)) } if buffer
    [data, sender] unless __end?(data)
  end

  # A datagram may be empty.
  def __end?(data) = data.empty? && __type != Socket::SOCK_DGRAM

  def recvmsg(length = nil, flags = 0, control_length = nil, scm_rights: false)
    __receive_message(length, flags, control_length, scm_rights, true)
  end

  def recvmsg_nonblock(length = nil, flags = 0, control_length = nil, scm_rights: false, exception: true)
    __receive_message(length, flags, control_length, scm_rights, false) { __would_block("recvmsg(2)", exception) }
  end

  def __receive_message(length, flags, control_length, takes_descriptors, waits)
    raise IOError, "recvmsg for buffered IO" if __buffered?

    sizes = [length || UNBOUNDED, flags || 0, control_length || UNBOUNDED]
    received = __receive(*sizes, takes_descriptors, "recvmsg(2)", waits) or return yield
    data, sender, flags, *controls = received
    controls.map! { |fields| Socket::AncillaryData.new(__family, *fields) }
    controls.each { |control| control.__adopt_descriptors } if takes_descriptors
    [data, __addrinfo(sender), flags, *controls] unless __end?(data)
  end
end
