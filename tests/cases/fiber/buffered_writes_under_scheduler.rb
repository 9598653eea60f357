# What an IO has buffered goes through `io_write` too, and stays buffered if the hook raises.
require "tmpdir"
require_relative "fixtures/scheduler"
Warning[:experimental] = false

class Writing < Scheduler
  attr_accessor :fails

  def log = @log ||= []

  def io_write(io, buffer, length, offset)
    raise "refused" if fails

    log << buffer.get_string(offset).squeeze
    Fiber.blocking { buffer.write(io, length, offset) }
  end
end

scheduler = Writing.new
Dir.mktmpdir do |folder|
  path = "#{folder}/out"
  Fiber.set_scheduler(scheduler)
  Fiber.schedule do
    File.open(path, "w") do |file|
      file.write("a", "b")
      %i[flush fsync pos].each { |name| file.public_send(name) && file.write(name) }
      file.write("x" * 100_000)
      file.write("kept")
      scheduler.fails = true
      begin
        file.flush
      rescue RuntimeError => e
        scheduler.log << e.message
      end
      scheduler.fails = false
    end
  end
  Fiber.set_scheduler(nil)
  p scheduler.log, File.read(path).squeeze
end
