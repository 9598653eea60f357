# What every driver uses. A driver defines `exercise(bytes)`, which returns what came of each of its calls.

# It is no StandardError, so that `attempt` lets it through.
class BrokenRoundTrip < Exception; end # rubocop:disable Lint/InheritException

def exercise_bytes(bytes) = exercise(bytes.pack("C*"))
def utf8(bytes) = bytes.dup.force_encoding("UTF-8")

# The block's value, or the class of its error.
def attempt
  yield
rescue StandardError, NotImplementedError, NoMemoryError, SystemStackError => e
  e.message
  e.class
end

def expect_same(expected, actual)
  raise BrokenRoundTrip, "#{expected.inspect} came back as #{actual.inspect}" unless expected == actual
end

# Calls the block with each of the `choices`.
def attempt_each(choices) = choices.map { |choice| attempt { yield choice } }
