# Each object lists its ivars in its own order of first assignment, however many orders
# its class has seen. Removing one leaves the others intact, and setting it again puts it last.
class Bag
  NAMES = %i[@a @b @c @d @e @f]
  attr_accessor :a, :b, :c, :d, :e, :f

  def values = [@a, @b, @c, @d, @e, @f]
  def c_defined? = defined?(@c)
  def drop(name) = remove_instance_variable(name)
end

def fill(order)
  order.each_with_object(Bag.new) { |name, bag| bag.send("#{name[1]}=", Bag::NAMES.index(name)) }
end

orders = Bag::NAMES.permutation.to_a
bags = orders.map { fill(it) }
GC.compact
puts "orders: #{orders.size}"
puts "values: #{bags.map(&:values).uniq}"
puts "listed in own order: #{bags.map(&:instance_variables) == orders}"
puts "defined: #{bags.map(&:c_defined?).uniq}"

puts "removed values: #{bags.map { it.drop(:@c) }.uniq}"
puts "values after removal: #{bags.map(&:values).uniq}"
puts "order after removal: #{bags.map(&:instance_variables) == orders.map { it - [:@c] }}"
puts "defined after removal: #{bags.map(&:c_defined?).uniq}"

bags.each { it.c = nil }
puts "nil counts as defined: #{bags.map(&:c_defined?).uniq}"
puts "set again goes last: #{bags.map { it.instance_variables.last }.uniq}"
puts "last bag: #{bags.last.inspect.sub(/:0x\h+/, "")}"

bag = fill(Bag::NAMES)
3000.times do |i|
  name = Bag::NAMES[i * 5 % 6]
  bag.instance_variable_set(name, bag.drop(name) + 1)
end
puts "after churn: #{bag.instance_variables} #{bag.values}"

fresh = Bag.new
puts "reading defines nothing: #{fresh.values} #{fresh.instance_variables}"
puts "removing an unset one: #{(fresh.drop(:@a) rescue $!.class)}"

# gc-stress: 7
# switches: all
