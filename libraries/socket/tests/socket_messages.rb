# Datagrams, UNIX sockets and control messages.
require "socket"

receiver, sender = Array.new(2) { UDPSocket.new.tap { it.bind("127.0.0.1", 0) } }
p receiver.recvfrom_nonblock(1, exception: false)
["", "short", "long" * 10_000].each { sender.send(it, 0, "127.0.0.1", receiver.addr[1]) }
p receiver.recv(10)
p receiver.recvfrom(3).then { |data, from| [data, from == sender.addr] }
p receiver.recvmsg[0].size

Socket.udp_server_sockets("127.0.0.1", 0) do |sockets|
  sender.send("ping", 0, sockets[0].local_address)
  Socket.udp_server_recv(IO.select(sockets)[0]) { |message, source| source.reply(message.sub("i", "o")) }
  p sender.recv(10)
end

left, right = UNIXSocket.pair
p left.addr, left.local_address, left.getpeereid == [Process.euid, Process.egid]
IO.pipe do |reader, writer|
  left.send_io(writer)
  right.recv_io.then { |copy| copy.puts("by way of a copy") || copy.close }
  p reader.gets
  left.sendmsg("two", 0, nil, Socket::AncillaryData.unix_rights(reader, left))
  data, _, _, control = right.recvmsg(scm_rights: true)
  p data, control.cmsg_is?(:SOCKET, :RIGHTS), control.unix_rights.map(&:class)
end

name = "\0inlay-case-#{Process.pid}"
UNIXServer.open(name) do |server|
  UNIXSocket.open(name) do |client|
    client.puts "abstract"
    p server.accept.gets, client.peeraddr == ["AF_UNIX", name], client.path
  end
end
