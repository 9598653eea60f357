# Raising, causes, reports, `throw` and the order in which a program ends.
class Failure < StandardError
  def initialize(message = "it failed", code: 0) = super("#{message} (#{code})")
end

def inner = raise(Failure, code: 2)

def outer
  inner
rescue Failure
  raise ArgumentError, "first\nsecond"
end

def caught
  yield
rescue Exception => e
  e
end

error = caught { outer }
puts error.full_message(highlight: false)
p error, error.cause, error.backtrace_locations.map(&:base_label), caught { raise error, cause: error }.cause.class
p caught { raise }.message, caught { raise 1 }, caught { raise IOError, "m", ["here:1"] }.backtrace
p caught { throw :out, 1 }.then { [it.tag, it.value] }, catch { |tag| loop { throw tag, 5 } }, caught { exit 2 }.status
p caught { File.read("no such file") }.then { [it.class, it.errno, it.message] }, SystemCallError.new("x", 13)
p KeyError.new("m", key: 1).key, caught { KeyError.new.receiver }, caught { nil.nothing(1) }.then { [it.name, it.args] }

fiber = Fiber.new { |first| Fiber.yield(first + 1) rescue $!.message }
p fiber.resume(1), fiber.raise("stop"), fiber.alive?, caught { fiber.resume }.class

at_exit { puts "registered first" }
at_exit { at_exit { puts "nested" } }
