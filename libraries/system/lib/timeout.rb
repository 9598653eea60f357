# frozen_string_literal: true

# Stops a block that takes too long, by raising in its thread.
module Timeout
  class Error < RuntimeError; end

  # What unwinds the block when no class is given, so that a plain `rescue` inside it does not stop it.
  class ExitException < Exception; end # rubocop:disable Lint/InheritException

  def timeout(seconds, kind = nil, message = nil)
    return yield(seconds) if seconds.nil? || seconds.zero?
    raise ArgumentError, "Timeout sec must be a non-negative number" if seconds.negative?

    message ||= "execution expired"
    scheduler = Fiber.current_scheduler
    return scheduler.timeout_after(seconds, kind || Error, message) { yield seconds } if scheduler.respond_to?(:timeout_after)

    signal = ExitException.new(message)
    kind ? Alarm.with_alarm(seconds, kind, message) { yield seconds } : Alarm.with_alarm(seconds, signal) { yield seconds }
  rescue ExitException => e
    e.equal?(signal) ? raise(Error, message, e.backtrace) : raise
  end
  module_function :timeout

  private_constant :Alarm
end
