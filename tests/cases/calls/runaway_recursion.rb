# Endless recursion raises a rescuable SystemStackError on every route, including routes
# through core methods and inside fibers. Ordinary deep recursion works before and after.
class Nest
  def initialize = @child = Nest.new
end

class Echo
  def to_s = "(#{self})"
  def method_missing(name) = send(:"#{name}")
end

def descend(n) = n == 0 ? 0 : 1 + descend(n - 1)
def forever(n) = forever(n + 1) + 1
def through_map = [1].map { through_map }
def through_sort = [1, 2].sort { through_sort }

def unwinding
  $entered += 1
  unwinding
ensure
  $left += 1
end

def report(label)
  yield
  puts "#{label}: finished"
rescue SystemStackError => e
  puts "#{label}: #{e.class}: #{e.message}"
end

puts "deep before: #{descend(5000)}"
report("method") { forever(0) }
report("lambda") { (again = ->(n) { again.(n + 1) }).(0) }
report("initialize") { Nest.new }
report("interpolation") { Echo.new.to_s }
report("method_missing") { Echo.new.unknown }
report("map") { through_map }
report("sort") { through_sort }
report("hash default") { Hash.new { |hash, n| hash[n + 1] }[0] }
report("in a fiber") { Fiber.new { through_map }.resume }
report("in an enumerator") { Enumerator.new { forever(0) }.next }

$entered = $left = 0
report("with ensure") { unwinding }
puts "ensure clauses ran: #{$entered > 1000 && $left > $entered - 10}"
puts "deep after: #{descend(5000)}"

# gc-stress: 97
