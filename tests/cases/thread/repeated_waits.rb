# A descriptor stays known to the reactor between waits. None of what happens to it meanwhile may lose a wake-up.
require "io/nonblock"
require "timeout"

def parked(&)
  Thread.new(&).tap { |thread| Thread.pass until thread.stop? }
end

def round(reader, writer, text)
  thread = parked { reader.read(text.size) }
  writer.write(text)
  puts thread.value
end

Timeout.timeout(60) do
  reader, writer = IO.pipe
  idle = parked { IO.pipe.then { |ends| ends[0].read(1) } }
  round(reader, writer, "first")
  round(reader, writer, "second")

  # Data that comes, and is polled past, while nobody waits.
  writer.write("unseen")
  sleep 0.02
  puts reader.read(6)
  round(reader, writer, "after that")

  # The same number leads somewhere else, and then back.
  original = reader.dup
  other, other_writer = IO.pipe
  reader.reopen(other)
  round(reader, other_writer, "reopened")
  reader.reopen(original)
  round(reader, writer, "restored")

  # The number is used again while a copy keeps the old pipe open and readable.
  reader.close
  writer.write("left behind")
  reader, new_writer = IO.pipe
  round(reader, new_writer, "number reused")

  # Ends that block, and a write that has to wait many times.
  reader.nonblock = new_writer.nonblock = false
  round(reader, new_writer, "blocking")
  thread = parked { new_writer.write("x" * 1_000_000) }
  p reader.read(1_000_000).size, thread.value

  # Two wait, and one write is enough for both.
  threads = Array.new(2) { parked { reader.sysread(1) } }
  new_writer.write("aa")
  p threads.map(&:value)
  idle.kill
end
