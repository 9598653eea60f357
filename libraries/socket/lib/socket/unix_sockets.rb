# frozen_string_literal: true

# A socket within this machine, whose address is a path.
class UNIXSocket < BasicSocket
  class << self
    def pair(type = :STREAM, protocol = 0, &) = __pair(Socket::PF_UNIX, type, protocol, &)
    alias socketpair pair
  end

  def initialize(path)
    __open_for(path) { |address, label| __connect(address, label, nil) }
  end

  def __open_for(path)
    path = File.path(path) unless String === path && path.start_with?("\0")
    address = Socket.sockaddr_un(path)
    __open(Socket::AF_UNIX, Socket::SOCK_STREAM, 0, "socket(2)")
    __prepare.__setting_up { yield address, "connect(2) for #{path}" }
  end

  def path = @path&.dup || Socket.__path_of(getsockname)
  def addr = __fields(getsockname)
  def peeraddr = __fields(getpeername)
  def __fields(address) = [+"AF_UNIX", Socket.__path_of(address)]

  def recvfrom(length, flags = 0, buffer = nil)
    data, sender = __receive_from(length, flags, buffer)
    data && [data, __fields(sender)]
  end

  def send_io(stream)
    number = stream.respond_to?(:fileno) ? stream.fileno : Integer.try_convert(stream)
    raise TypeError, "neither IO nor file descriptor" unless number

    __send_message("\0", 0, nil, "sendmsg(2)", true, Socket::SOL_SOCKET, Socket::SCM_RIGHTS, [number].pack("i"))
    nil
  end

  def recv_io(stream_class = IO, mode = nil)
    _, _, _, *controls = __receive(1, 0, UNBOUNDED, true, "recvmsg(2)", true)
    rights = controls.select { |level, type, _| level == Socket::SOL_SOCKET && type == Socket::SCM_RIGHTS }
    numbers = rights.flat_map { |_, _, data| data.unpack("i*") }
    if numbers.size != 1
      numbers.each { |number| IO.for_fd(number).close }
      raise SocketError, "file descriptor was not passed"
    end
    stream_class ? stream_class.for_fd(numbers[0], *mode) : numbers[0]
  end
end

class UNIXServer < UNIXSocket
  def initialize(path)
    __open_for(path) do |address, label|
      __bind(address, label)
      __listen(Socket::SOMAXCONN)
      @path = Socket.__path_of(address) if address.bytesize > 2
    end
  end

  def inspect = @path ? "#<#{self.class}:#{@path}#{" (closed)" if closed?}>" : super
  def listen(backlog) = __listen(backlog)
  def accept = __accept_as(UNIXSocket, true)[0]
  def accept_nonblock(exception: true) = __accept_as(UNIXSocket, false)&.first || __would_block("accept(2)", exception)
  def sysaccept = __accept(nil, true)[0]
end
