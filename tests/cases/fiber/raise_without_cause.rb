# An exception for another fiber or thread has the cause that it was given, even when it comes back.
def cause_of
  raise "first"
rescue RuntimeError
  begin
    yield
  rescue IOError => e
    e.cause
  end
end

def waiting_thread = Thread.new { sleep }.tap { it.report_on_exception = false }.tap { Thread.pass until it.stop? }

[{}, { cause: nil }].each do |options|
  p(cause_of { Fiber.new { Fiber.yield }.tap(&:resume).raise(IOError, "second", **options) })
  p(cause_of { waiting_thread.tap { it.raise(IOError, "second", **options) }.join })
end
