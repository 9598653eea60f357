# Redefining a core operator takes effect in warm code, on literals, and in a loop
# that is already running. Putting the original back restores it.
def add(a, b) = a + b
def less(a, b) = a < b ? :yes : :no
def at(list, index) = list[index]
def literal_sum = 1 + 2
def differs(a, b) = a != b
def size_of(value) = value.size

def swap(klass, name, replacement)
  original = klass.instance_method(name)
  klass.define_method(name, replacement)
  yield
ensure
  klass.define_method(name, original)
end

def snapshot
  [add(3, 4), add(1.5, 1.0), literal_sum, less(1, 2), at([7, 8], 0), at({ 0 => 9 }, 0), differs("a", "a"), size_of([1])]
end

200.times { snapshot }
puts "start: #{snapshot}"
puts "Integer#+: #{swap(Integer, :+, ->(other) { self * other }) { snapshot }}"
puts "Float#+: #{swap(Float, :+, ->(_) { :float }) { snapshot }}"
puts "Integer#<: #{swap(Integer, :<, ->(_) { nil }) { snapshot }}"
puts "Array#[]: #{swap(Array, :[], ->(_) { :array }) { snapshot }}"
puts "Hash#[]: #{swap(Hash, :[], ->(_) { :hash }) { snapshot }}"
puts "String#==: #{swap(String, :==, ->(_) { false }) { snapshot }}"
puts "Array#size: #{swap(Array, :size, -> { -1 }) { snapshot }}"
puts "restored: #{snapshot}"

module Doubling
  def -(other) = super(other) * 2
end

seen = []
i = 0
while i < 300
  Integer.prepend(Doubling) if i == 200
  seen << 10 - 3
  i += 1
end
puts "prepended mid-loop: #{seen.tally}"

# gc-stress: 1
# switches: all
