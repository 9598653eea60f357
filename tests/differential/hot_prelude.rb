# What the programs of hot.txt use.
$VERBOSE = nil
$COUNT = 0
EDGE = 2**62 - 1
FLOATS = [0.0, -0.0, 1.5, 1e-320, 1e308, -2.5, Float::INFINITY, Float::NAN, 2.0**62, 1e-80].freeze
K = 3
LOG = []
INSPECTED = []
ROUNDS = [0, 0]
KEPT = [1, 2, 3]
HELD = [-> { 0 }]
TABLE = { x: 1 }
TEXTS = ["a1b", "", "é1", "a1b".b, "1" * 2000, "a1b".encode("UTF-16LE"), Class.new(String).new("a1b")].freeze
NAMES = %i[x sum y].freeze
ADD = proc { |a, b| a + (b || 0) }

class Oops < StandardError; end

module Louder
  def sum = super + 100
  def extra = 1
end

class Point
  attr_accessor :x, :y, :link

  def initialize(x, y)
    @x = x
    @y = y
  end

  def sum = @x + @y
  def +(other) = Point.new(x + other.x, y + other.y)
  def grow(round) = round.even? ? @even = round : @odd = round

  # A program may put a point inside itself.
  def inspect
    return "..." if INSPECTED.any? { equal?(it) }

    INSPECTED.push(self)
    begin
      "#{self.class.name}#{instance_variables.map { [it, it == :@link ? link.x : instance_variable_get(it)] }}"
    ensure
      INSPECTED.pop
    end
  end
end

class Child < Point
  def initialize(x) = super(x, x + 1)
  def sum = super * 2
end

class Wide < Point
  def initialize(x)
    @p = @q = @r = @s = @t = @u = @v = @w = 0
    super(x, 1)
  end
end

class Lazy < Point
  def initialize(round)
    @first = round if round % 3 == 0
    super(round, 0.5)
  end
end

class Named < Point
  def initialize(x:, y: 0) = super(x, y)
end

Pair = Struct.new(:x, :y) do
  def sum = x + y
  def +(other) = Pair.new(x + other.x, y)
  def grow(_) = nil
end

OLD = [Point.new(1, 2), Child.new(2), Wide.new(3), Lazy.new(3), Lazy.new(4), Named.new(x: 1), Pair.new(5, 6)]

CHANGES = [
  -> { Point.class_eval { def sum = 7 } }, -> { Object.const_set(:K, 8) }, -> { Integer.class_eval { def ^(_) = 6 } }
].freeze

# The fiber keeps the caller in its compiled code while the change is made.
def upset(round, change) = Fiber.new { CHANGES[change].call if round == late }.resume
def start = GC.start
def rounds(count) = ROUNDS.replace([count, count * 2 / 3])
def late = ROUNDS[1]
def whole(number) = Integer === number ? number : 5
def total(first = 0, *rest) = rest.size + first
def backtrace = caller(1, 4)
def poke(round, &block) = round >= late && block.binding.local_variable_set(:b, round)
def see(value) = (LOG << (Exception === value ? [value.class, value.backtrace.first(3)] : value).inspect[0, 200]; 0)

def guarded
  see(yield)
rescue StandardError => e
  see(e)
end

def each_round = ROUNDS[0].times { |round| guarded { yield round } }
