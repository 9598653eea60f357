# Workers share their parent's listener, are stopped by a signal, and are started again.
require "socket"

server = TCPServer.new("127.0.0.1", 0)
start_worker = lambda do
  fork do
    trap("TERM") { exit }
    Array.new(2) do
      Thread.new do
        loop { server.accept.then { |client| client.puts("#{$$} #{client.gets.upcase}") || client.close } }
      end
    end.each(&:join)
  end
end
ask = ->(word) { TCPSocket.open("127.0.0.1", server.addr[1]) { |socket| socket.puts(word) || socket.gets.split } }

2.times do
  workers = Array.new(3) { start_worker.call }
  answers = %w[a b c d e f].map { |word| Thread.new { ask.call(word) } }.map(&:value)
  p answers.map(&:last), (answers.map { it[0].to_i } - workers).empty?
  Process.kill("TERM", *workers)
  p Process.waitall.size
end
