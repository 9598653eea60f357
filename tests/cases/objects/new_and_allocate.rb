# Class#new never calls a Ruby-level `allocate`, while a hand-written `new` does.
# An alias of Class#new keeps working, and `allocate` alone runs no initialize.
class Cell
  attr_reader :value, :origin
  def initialize(value) = @value = value
end

def build(klass) = klass.new(5)

def describe(label, cell)
  puts "#{label}: #{cell.class} value=#{cell.value.inspect} origin=#{cell.origin.inspect} #{cell.instance_variables}"
end

200.times { build(Cell) }
describe "allocate alone", Cell.allocate

$allocations = 0
def Cell.allocate
  $allocations += 1
  super.tap { |cell| cell.instance_variable_set(:@origin, :custom) }
end
200.times { build(Cell) }
describe "new after the override", build(Cell)
puts "allocate calls from new: #{$allocations}"

class ManualCell < Cell
  def self.new(...) = allocate.tap { |cell| cell.send(:initialize, ...) }
end
200.times { build(ManualCell) }
describe "hand-written new", build(ManualCell)
puts "allocate calls from hand-written new: #{$allocations}"

class CachedCell < Cell
  class << self
    alias fresh new
    def new(value) = (@cache ||= {})[value] ||= fresh(value)
  end
end
puts "cached instances: #{Array.new(200) { build(CachedCell) }.uniq(&:object_id).size}"
describe "aliased new", CachedCell.fresh(6)

cell = build(Cell)
cell.send(:initialize, 7)
describe "initialized twice", cell

# gc-stress: 1
# switches: all
