# TCP on the loopback: serving, waiting, not waiting, closing and failing.
require "socket"
require "timeout"

def failure
  yield
rescue => e
  puts "#{e.class}: #{e.message.sub(/\d{4,}/, "N")}"
end

server = TCPServer.new("127.0.0.1", 0)
port = server.addr[1]
p server.accept_nonblock(exception: false)
failure { server.accept_nonblock }
failure { TCPServer.new("127.0.0.1", port) }

serving = Thread.new { Array.new(20) { Thread.new(server.accept) { |peer| peer.write(peer.read.reverse) && peer.close } }.each(&:join) }
clients = Array.new(20) do |index|
  Thread.new do
    Socket.tcp("localhost", port, connect_timeout: 30) do |socket|
      text = "#{index}-" * 100_000
      socket.write(text)
      socket.close_write
      socket.read == text.reverse
    end
  end
end
p clients.map(&:value).tally
serving.join

client = TCPSocket.new("127.0.0.1", port)
peer = server.accept
p [client.sync, client.binmode?, client.external_encoding, client.instance_variables, peer.class]
p client.addr == peer.peeraddr, client.remote_address.ip_unpack == ["127.0.0.1", port]
p client.read_nonblock(1, exception: false), client.recv_nonblock(1, exception: false), client.wait_readable(0)
failure { client.recv_nonblock(1) }
failure { Timeout.timeout(0.01) { client.recv(1) } }
client.timeout = 0.01
failure { client.gets }
client.timeout = nil

peer.write("abcdef\nrest")
p client.recv(2, Socket::MSG_PEEK), client.recv(1), client.recvfrom(1), client.recv(1, 0, +"é").encoding, client.gets
failure { client.recv(1) }
p client.readpartial(10)
nil until client.write_nonblock("x" * 65_536, exception: false) == :wait_writable
p client.sendmsg_nonblock("x" * 65_536, exception: false).then { it == :wait_writable || it > 0 }

client.setsockopt(:TCP, :NODELAY, true)
p client.getsockopt(:TCP, :NODELAY), client.getsockopt(:SOCKET, :TYPE), client.getsockopt(:SOCKET, :LINGER)
peer.shutdown(:WR)
p client.recv(1), client.recvmsg, client.read
failure { peer.write("x") }
failure { peer.shutdown(:SIDEWAYS) }

waiting = Thread.new { failure { server.accept } }
Thread.pass until waiting.stop?
server.close
waiting.join
p server
failure { TCPSocket.new("127.0.0.1", port) }
failure { Socket.tcp("127.0.0.1", port) }
failure { Addrinfo.tcp("127.0.0.1", port).connect }

Socket.tcp_server_sockets("127.0.0.1", 0) do |(listener)|
  socket = Socket.new(:INET, :STREAM)
  socket.wait_writable if socket.connect_nonblock(listener.local_address, exception: false) == :wait_writable
  p socket.connect_nonblock(listener.local_address, exception: false)
  accepted, address = listener.accept
  p accepted.class, address.ip_port == socket.local_address.ip_port
end
