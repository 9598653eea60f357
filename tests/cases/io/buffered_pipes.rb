# With `sync` off, a pipe holds short writes back until something needs them.
def arrived(reader) = reader.read_nonblock(100_000, exception: false)

reader, writer = IO.pipe
writer.sync = false
writer << "a" << "b"
p arrived(reader), writer.flush && arrived(reader)
writer << "c"
writer.sync = true
writer << "d"
p arrived(reader)

writer.sync = false
collector = Thread.new { reader.read }
30_000.times { |number| writer.puts number }
writer.close
p collector.value == (0...30_000).map { "#{it}\n" }.join

IO.popen("cat", "r+") do |child|
  child.sync = false
  child.puts "a read flushes"
  p child.gets
end

reader, writer = IO.pipe
writer.sync = false
writer << "lost"
reader.close
%i[flush close].each do |name|
  writer.public_send(name)
rescue Errno::EPIPE => e
  p [name, e.class, writer.closed?]
end

reader, writer = IO.pipe
Process.wait(fork { writer.tap { it.sync = false } << "written at exit" })
p arrived(reader)
