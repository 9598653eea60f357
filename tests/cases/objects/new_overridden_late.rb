# A warm `Klass.new` call site notices a `new` that appears later on the class,
# a superclass, an extended or prepended module, or Class itself, and notices it going away.
class Base; end

class Point < Base
  def initialize(x) = @x = x
  def to_s = "Point(#{@x})"
end

def build = Point.new(1)

def report(label)
  puts "#{label}: #{Array.new(200) { build.to_s }.uniq.join(" | ")}"
end

report "plain"

def Point.new(x) = "own #{super(x + 1)}"
report "on the singleton"
Point.singleton_class.remove_method(:new)
report "singleton removed"

def Base.new(x) = "base #{super(x + 10)}"
report "on the superclass"
Base.singleton_class.remove_method(:new)
report "superclass removed"

module Extended; end
Point.extend(Extended)
report "empty module extended"
Extended.define_method(:new) { |x| "extended #{super(x + 100)}" }
report "module gains new"
Extended.remove_method(:new)
report "module loses new"

module Everywhere
  def new(*args, **options, &block) = equal?(Point) ? "class #{super}" : super
end
Class.prepend(Everywhere)
report "prepended to Class"

Point.singleton_class.prepend(Module.new { def new(x) = "front #{super(x * 7)}" })
report "prepended to the singleton"

# gc-stress: 1
# switches: all
