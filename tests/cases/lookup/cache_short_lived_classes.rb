# A class created after another was collected never inherits its cached methods,
# constructor, ivar layout or constants at a shared call site.
def make_class(n)
  Class.new do
    const_set(:NUMBER, n)
    attr_reader :x, :y
    if n.even?
      def initialize(x, y) = (@x = x; @y = y)
    else
      def initialize(x, y) = (@pad = 0; @y = x; @x = y)
    end
    define_method(:number) { n } unless n % 3 == 0
  end
end

def probe(klass)
  object = klass.new(1, 2)
  number = begin
    object.number
  rescue NoMethodError
    :none
  end
  [object.x, object.y, number, klass::NUMBER]
end

def correct?(n)
  klass = make_class(n)
  expected = [*(n.even? ? [1, 2] : [2, 1]), n % 3 == 0 ? :none : n, n]
  Array.new(20) { probe(klass) }.uniq == [expected]
end

puts "wrong with a collection between classes: #{(0...60).reject { |n| GC.start; correct?(n) }}"
puts "wrong with compaction between classes: #{(0...12).reject { |n| GC.compact; correct?(n) }}"
puts "wrong in a long run: #{(0...1000).reject { |n| correct?(n) }}"

def singleton_answer(n)
  object = Object.new
  object.define_singleton_method(:answer) { n }
  Array.new(20) { object.answer }.uniq
end
puts "wrong singletons: #{(0...40).reject { |n| GC.start; singleton_answer(n) == [n] }}"

survivor = make_class(7).new(3, 4)
GC.compact
puts "class kept by its instance alone: #{survivor.number} #{survivor.class::NUMBER} #{probe(survivor.class)}"

# gc-stress: 1
# switches: all
