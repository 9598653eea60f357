# The optional hooks of a fiber scheduler: what each is given, and what becomes of its answer.
require "tempfile"
Warning[:experimental] = false

class Scheduler
  attr_reader :calls
  attr_accessor :answers

  def initialize
    @calls = []
    @answers = []
    @ready = []
    @waiting = {}
  end

  def fiber(&) = Fiber.new(&).tap(&:resume)
  def block(*) = Fiber.yield
  def unblock(_blocker, fiber) = @ready << -> { fiber.resume if fiber.alive? }
  def kernel_sleep(*) = unblock(nil, Fiber.current) && Fiber.yield
  def fiber_interrupt(fiber, error) = @ready << -> { fiber.raise(error) }
  def io_select(*lists) = note(:io_select, lists.size) { :selected }
  def io_close(number) = note(:io_close, number.class) { false }
  def io_write(io, buffer, *rest) = note(:io_write, buffer.readonly?) { buffer.write(io, *rest) }
  def io_pread(io, buffer, *rest) = note(:io_pread, buffer.size, *rest) { buffer.pread(io, *rest) }
  def io_pwrite(io, buffer, *rest) = note(:io_pwrite, buffer.size, *rest) { buffer.pwrite(io, *rest) }
  def process_wait(pid, flags) = note(:process_wait, flags) { Process::Status.wait(pid, flags) }

  def io_read(io, buffer, length, offset)
    note(:io_read, length, offset) do
      bytes = io.read_nonblock([buffer.size - offset, 3].min, exception: false)
      bytes == :wait_readable ? -Errno::EAGAIN::Errno : buffer.set_string(bytes || "", offset)
    end
  end

  def io_wait(io, events, _seconds)
    @calls << [:io_wait, events]
    @waiting[Fiber.current] = [io, events]
    Fiber.yield && events
  ensure
    @waiting.delete(Fiber.current)
  end

  def run
    until @ready.empty? && @waiting.empty?
      @ready.shift.call until @ready.empty?
      @waiting.to_a.each { |fiber, (io, events)| fiber.resume(true) if @ready.empty? && io.wait(events, 0.001) }
    end
  end

  private

  def note(*call, &)
    @calls << call
    @answers.shift || Fiber.blocking(&)
  end
end

def scheduled(*actions, answers: [])
  scheduler = Scheduler.new
  scheduler.answers = answers
  Fiber.set_scheduler(scheduler)
  outcomes = []
  actions.each do |action|
    Fiber.schedule do
      outcomes << action.call
    rescue StandardError => e
      outcomes << e.class
    end
  end
  scheduler.run
  Fiber.set_scheduler(nil)
  p outcomes, scheduler.calls.uniq
end

reader, writer = IO.pipe
scheduled(-> { [reader.gets, reader.read(4)] }, -> { writer.write("a long line\nmore") })
scheduled(-> { reader.read(1) }, -> { writer.write("a") }, answers: [-Errno::EBADF::Errno, -Errno::EPIPE::Errno])
scheduled(-> { reader.read(1) }, -> { reader.read_nonblock(1, exception: false) }, answers: [0, -Errno::EAGAIN::Errno])
scheduled(-> { IO.select([reader], nil, nil, 1) }, -> { writer.wait_writable.class }, -> { writer.wait(IO::WRITABLE, 1) })

Tempfile.create do |file|
  scheduled(-> { [file.pwrite("hello", 1), file.pread(3, 2)] })
end

scheduled(-> { [Process.wait(spawn("exit 3")).class, $?.exitstatus, system("true")] })

# Two long writes are not mixed, and closing a stream interrupts whoever waits on it.
drain = Thread.new { reader.read(400_000).squeeze }
scheduled(-> { writer.write("a" * 200_000) }, -> { writer.write("b" * 200_000) })
p drain.value
scheduled(-> { reader.read(1) }, -> { reader.close })
