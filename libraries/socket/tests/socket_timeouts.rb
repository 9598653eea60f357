# A server whose queue is full leaves a connection unanswered.
require "socket"

def failure
  yield
rescue => e
  p e.class
end

server = Addrinfo.tcp("127.0.0.1", 0).listen(0)
address = server.local_address
queued = Array.new(3) { Socket.new(:INET, :STREAM).tap { it.connect_nonblock(address, exception: false) } }
failure { TCPSocket.new(*address.ip_unpack, connect_timeout: 0.05) }
failure { TCPSocket.new(*address.ip_unpack, open_timeout: 0.05) }
failure { Socket.tcp(*address.ip_unpack, connect_timeout: 0.05) }
failure { address.connect(timeout: 0.05) }
queued.each(&:close)

# More lookups at once than there may be threads for them.
p Array.new(100) { Thread.new { Addrinfo.tcp("localhost", 80).ip_port } }.sum(&:value)

IO.pipe { |reader, _| failure { Socket.for_fd(reader.fileno) } }
socket, _other = UNIXSocket.pair
waiting = Thread.new { socket.wait_readable rescue puts $!.message }
Thread.pass until waiting.stop?
socket.close
waiting.join
