require_relative "fixtures/scratch"

reader, writer = IO.pipe
p IO.select([reader], nil, nil, 0), reader.read_nonblock(4, exception: false), writer.wait_writable(0) == writer
begin
  reader.read_nonblock(4)
rescue IO::WaitReadable => e
  p e.class
end
writer << "ab\ncd"
p IO.select([reader]) == [[reader], [], []], reader.gets, reader.readpartial(100)

writer << "kept"
reader.timeout = 0.01
fails { reader.gets }
reader.timeout = nil

# More than a pipe holds, so each thread has to wait for the other.
reader.read_nonblock(100, exception: false)
sender = Thread.new { writer.write("x" * 300_000).tap { writer.close } }
p reader.read.count("x"), sender.value
fails { reader.readpartial(1) }

IO.pipe do |closed, open|
  closed.close
  fails { open.write("x") }
end

File.mkfifo("fifo")
sender = Thread.new { File.write("fifo", "through") }
p File.read("fifo"), sender.value, File.ftype("fifo")
