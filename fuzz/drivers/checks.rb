# What every driver uses. A driver defines `exercise(bytes)`.

# It is no StandardError, so that `attempt` lets it through.
class Finding < Exception; end # rubocop:disable Lint/InheritException

OUTCOMES = []

# Gives a number for each place that has raised, which tells the fuzzer how far the input got.
def exercise_bytes(bytes)
  OUTCOMES.clear
  exercise(bytes.pack("C*"))
  OUTCOMES
end

def utf8(bytes) = bytes.dup.force_encoding("UTF-8")

# The block's value, or the class of its error. If the errors that it may raise are given, any other is a finding.
def attempt(*allowed)
  yield
rescue StandardError, NotImplementedError, NoMemoryError, SystemStackError => e
  e.message
  places = [e, e.cause].compact.flat_map { |error| error.backtrace.to_a.first(3) }
  OUTCOMES << places.join.b.each_byte.inject(0) { |hash, byte| ((hash * 31) + byte) % 1_000_003 }
  return e.class if allowed.empty? || !e.is_a?(StandardError) || allowed.any? { |kind| e.is_a?(kind) }

  raise Finding, "#{e.class} at #{places.first}\n#{e.message.inspect}\n#{e.backtrace.join("\n")}"
end

def expect_same(expected, actual)
  return if expected == actual

  raise Finding, "a difference at #{caller(1, 1)[0]}\n#{expected.inspect} came back as #{actual.inspect}"
end

# Calls the block with each of the `choices`.
def attempt_each(choices, *allowed) = choices.map { |choice| attempt(*allowed) { yield choice } }
