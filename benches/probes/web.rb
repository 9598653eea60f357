# WEBrick under load on the loopback: many connections at once, and then its memory over many requests.
#
#   inlay -I path/to/webrick/lib benches/probes/web.rb [connections = 1000] [requests = 200000]
#
# The server is a child process, so that the clients' memory is not counted.
require "rbconfig"
require "socket"

HOST = "127.0.0.1"
CLIENTS = 8
# How many requests a client makes before it connects anew.
REQUESTS_PER_CONNECTION = 100
SAMPLES = 10

def serve(connections)
  require "webrick"
  log = WEBrick::Log.new($stderr, WEBrick::Log::WARN)
  settings = { BindAddress: HOST, Port: 0, MaxClients: connections + CLIENTS, RequestTimeout: 600 }
  # WEBrick writes a reply in two parts, and the second would wait 40 ms for the client's acknowledgement of the first.
  without_delay = ->(socket) { socket.setsockopt(:TCP, :NODELAY, true) }
  server = WEBrick::HTTPServer.new(**settings, AccessLog: [], Logger: log, AcceptCallback: without_delay)
  server.mount_proc("/") { |request, response| response.body = "hello #{request.query["n"]}" }
  puts server.config[:Port]
  $stdout.flush
  Thread.new { $stdin.read && exit!(true) }
  server.start
end

def ask(socket, number) = socket.write("GET /?n=#{number} HTTP/1.1\r\nHost: #{HOST}\r\n\r\n")

def check_reply(socket, number)
  head = socket.gets("\r\n\r\n")
  body = head&.start_with?("HTTP/1.1 200") && socket.read(head[/^content-length: (\d+)/i, 1].to_i)
  raise "wrong reply to request #{number}: #{head.inspect} #{body.inspect}" unless body == "hello #{number}"
end

def resident_mib(pid) = File.read("/proc/#{pid}/status")[/^VmRSS:\s*(\d+)/, 1].to_i / 1024.0

def timed
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

# No connection is closed until all have had three replies, so the server holds them all at once.
def hold_at_once(pid, port, count)
  sockets = Array.new(count) { TCPSocket.new(HOST, port) }
  seconds = timed do
    3.times do
      sockets.each_with_index { |socket, number| ask(socket, number) }
      sockets.each_with_index { |socket, number| check_reply(socket, number) }
    end
  end
  memory = resident_mib(pid)
  puts format("%d connections at once: %d right replies in %.1f s, %.1f MiB", count, 3 * count, seconds, memory)
  sockets.each(&:close)
end

def make_requests(port, numbers)
  numbers.each_slice(REQUESTS_PER_CONNECTION) do |batch|
    TCPSocket.open(HOST, port) { |socket| batch.each { |number| ask(socket, number) && check_reply(socket, number) } }
  end
end

def watch_memory(pid, port, requests)
  share = [requests / SAMPLES / CLIENTS, 1].max
  1.upto(SAMPLES) do |sample|
    seconds = timed { Array.new(CLIENTS) { Thread.new { make_requests(port, 1..share) } }.each(&:join) }
    made = share * CLIENTS
    puts format("%7d requests: %6.1f MiB, %6.0f a second", sample * made, resident_mib(pid), made / seconds)
  end
end

def with_server(connections)
  load_path = $LOAD_PATH.select { File.exist?("#{it}/webrick.rb") }.map { "-I#{it}" }
  IO.popen([RbConfig.ruby, *load_path, __FILE__, "serve", connections.to_s], "r+") do |server|
    yield server.pid, Integer(server.gets)
    server.close_write
  end
  abort "the server failed: #{$?}" unless $?.success?
end

if ARGV[0] == "serve"
  serve(Integer(ARGV[1]))
else
  connections = Integer(ARGV.fetch(0, 1000))
  Process.setrlimit(:NOFILE, Process.getrlimit(:NOFILE).last)
  with_server(connections) { |pid, port| hold_at_once(pid, port, connections) }
  with_server(CLIENTS) { |pid, port| watch_memory(pid, port, Integer(ARGV.fetch(1, 200_000))) }
end
