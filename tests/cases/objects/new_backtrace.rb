# Backtraces through `Klass.new` show initialize and its caller with no Class#new frame
# between them, on the first call as on later ones, and also when the arguments are wrong.
def frames(locations) = locations.first(3).map { |l| "#{l.label}:#{l.lineno}" }

class Probe
  attr_reader :seen
  def initialize(depth: 0) = @seen = frames(caller_locations(depth))
end

class Child < Probe
  def initialize = super()
end

class Custom < Probe
  def initialize = @seen = caller(1, 1)
end

class Simple
  def initialize(a, b)
    @a = a
    @b = b
  end
end

class Keyed
  def initialize(a:)
    @a = a
  end
end

class Raising
  def initialize = raise(ArgumentError, "no")
end

def plain = Probe.new.seen
def skipping = Probe.new(depth: 1).seen
def inherited_call = Child.new.seen
def as_text = Custom.new.seen
def simple(*args) = Simple.new(*args)
def too_few = Simple.new(1)
def misspelt = Keyed.new(b: 1)
def raising = Raising.new

def report(label)
  results = []
  results << (yield rescue [$!.message, *frames($!.backtrace_locations).first(2)]) while results.size < 200
  puts "#{label}: #{results.uniq}"
end

report("from initialize") { plain.first(2) }
report("one level up") { skipping.first(1) }
report("through super") { inherited_call }
report("caller as text") { as_text }
report("raised inside") { raising }
report("too few arguments") { too_few }
report("missing keyword") { misspelt }
200.times { simple(1, 2) }
report("too many after warming") { simple(1, 2, 3) }

# gc-stress: 1
# switches: all
