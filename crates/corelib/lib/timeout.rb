# frozen_string_literal: true

# Stops a block that takes too long, by raising in its thread from another.
module Timeout
  class Error < RuntimeError; end

  # What unwinds the block when no class is given, so that a plain `rescue` inside it does not stop it.
  class ExitException < Exception; end # rubocop:disable Lint/InheritException

  def timeout(seconds, kind = nil, message = nil)
    return yield(seconds) if seconds.nil? || seconds.zero?
    raise ArgumentError, "Timeout sec must be a non-negative number" if seconds.negative?

    message ||= "execution expired"
    signal = ExitException.new(message)
    Alarm.during(seconds, kind ? [kind, message] : [signal]) { yield seconds }
  rescue ExitException => e
    e.equal?(signal) ? raise(Error, message, e.backtrace) : raise
  end
  module_function :timeout

  # A thread that raises in the caller unless it is cancelled in time.
  module Alarm
    def self.during(seconds, exception)
      target = Thread.current
      cancelled = Thread::Queue.new
      alarm = Thread.new do
        cancelled.pop(timeout: seconds)
        target.raise(*exception) unless cancelled.closed?
      end
      yield
    ensure
      cancelled&.close
      Thread.handle_interrupt(Object => :never) { alarm&.join }
    end
  end
  private_constant :Alarm
end
