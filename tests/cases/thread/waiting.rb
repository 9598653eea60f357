# Threads that wait for descriptors, times and locks are woken by just what they wait for.
def asleep(&) = Thread.new(&).tap { |thread| Thread.pass until thread.stop? }

def outcome
  yield
rescue IOError => e
  e.message
end

# Many idle readers, served out of order.
pipes = Array.new(100) { IO.pipe }
readers = pipes.map { |reader, _| asleep { reader.gets } }
p readers.map(&:status).uniq, readers[0].inspect[/\w+>/]
[70, 3, 99].each do |index|
  pipes[index][1].puts index
  p readers[index].value
end
p readers.count(&:alive?)
pipes.each { |_, writer| writer.close }
p readers.map(&:value).count(nil)

# Two readers of one pipe.
reader, writer = IO.pipe
pair = Array.new(2) { asleep { reader.readpartial(1) } }
writer.write("ab")
p pair.map(&:value).sort

# Closing, killing and raising each end a wait, and the descriptor can be waited for again.
waiter = asleep { outcome { reader.read(1) } }
waiter.raise(IOError, "raised")
p waiter.value, asleep { reader.read(1) }.kill.join.alive?
waiter = asleep { outcome { reader.read(1) } }
reader.close
p waiter.value

# A writer that fills a pipe, and a select over several with a timeout.
reader, writer = IO.pipe
sender = asleep { writer.write("x" * 300_000).tap { writer.close } }
p reader.read.size, sender.value
first, second = Array.new(2) { IO.pipe }
p asleep { IO.select([first[0], second[0]], nil, nil, 0.01) }.value
chooser = asleep { IO.select([first[0], second[0]], nil, nil, 60) }
second[1].write("x")
p chooser.value[0] == [second[0]]

# A reader gets its turn while two other threads only hand work to each other.
done = false
listener = asleep { done = first[0].read(1) }
there, back = Array.new(2) { Queue.new }
echo = Thread.new { back << true while there.pop }
first[1].write("y")
(there << true) && back.pop until done
there << false
p [listener, echo].map(&:value)

# Sleepers wake in the order of their deadlines.
order = []
[0.3, 0.1, 0.2].map { |time| Thread.new { order << sleep(time).then { time } } }.each(&:join)
p order

# A lock passes down the line of its waiters, even if each ends without unlocking it.
lock = Mutex.new
order = []
line = lock.synchronize { Array.new(4) { |index| asleep { lock.lock && order << index } } }
line.each(&:join)
p order.sort, lock.locked?
