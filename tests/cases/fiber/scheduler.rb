# A fiber scheduler is handed the waits of the fibers that are not blocking.
require "timeout"

class Scheduler
  def initialize
    @ready = []
    @timers = {}
    @readers = {}
    @blocked = {}
  end

  def fiber(&) = Fiber.new(&).tap(&:resume)
  def unblock(_blocker, fiber) = @ready << fiber
  def block(_blocker, seconds) = pause(@blocked, seconds)
  def kernel_sleep(seconds = nil) = pause(@blocked, seconds)

  def io_wait(io, events, seconds)
    puts "io_wait #{io.class} #{events} #{seconds.inspect}"
    @readers[Fiber.current] = io
    Fiber.yield && events
  ensure
    @readers.delete(Fiber.current)
  end

  def timeout_after(seconds, kind, message)
    waiter = Fiber.current
    fiber { sleep(seconds) && waiter.alive? && waiter.raise(kind, message) }
    yield seconds
  end

  def close
    step until [@ready, @readers, @blocked].all?(&:empty?)
    puts "closed"
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def pause(table, seconds)
    table[Fiber.current] = true
    @timers[Fiber.current] = now + seconds if seconds
    Fiber.yield
  ensure
    [table, @timers].each { it.delete(Fiber.current) }
  end

  def step
    readable, = IO.select(@readers.values, nil, nil, @ready.empty? ? 0.001 : 0)
    due = @ready.slice!(0..) + @timers.select { _2 <= now }.sort_by { _2 }.map(&:first)
    (due + Array(readable).map { @readers.key(it) }).uniq.each { it.resume(true) if it.alive? }
  end
end

def scheduled
  Thread.new do
    Fiber.set_scheduler(Scheduler.new)
    yield
  end.join
end

scheduled do
  p [Fiber.scheduler.class, Fiber.current_scheduler]
  reader, writer = IO.pipe
  Fiber.schedule { p [Fiber.current_scheduler.class, reader.gets] }
  Fiber.schedule { sleep(0.01) && writer.puts("hello") }
  puts "both wait"
end

scheduled do
  queue = SizedQueue.new(1)
  Fiber.schedule { p Array.new(3) { queue.pop } }
  Fiber.schedule { 3.times { queue << it } }
  Fiber.schedule { p Queue.new.pop(timeout: 0.2) }
end

scheduled do
  lock = Mutex.new
  signal = ConditionVariable.new
  Fiber.schedule { lock.synchronize { signal.wait(lock) && puts("signalled") } }
  Fiber.schedule { lock.synchronize { sleep(0.01) && puts("held") } }
  Fiber.schedule { lock.synchronize { signal.signal } }
end

scheduled do
  Fiber.schedule { p Thread.new { sleep(0.01) && :joined }.value }
end

scheduled do
  Fiber.schedule do
    Timeout.timeout(0.01) { sleep }
  rescue Timeout::Error => e
    p e
  end
end

[-> { Fiber.schedule { 1 } }, -> { Fiber.set_scheduler(Object.new) }].each do |misuse|
  misuse.call
rescue RuntimeError, ArgumentError => e
  p e
end

at_exit { puts "at_exit" }
Fiber.set_scheduler(Scheduler.new)
Fiber.schedule { sleep(0.01) && puts("after the main program") }
