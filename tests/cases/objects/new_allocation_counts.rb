# Once warm, `new` allocates the instance and nothing else: keywords need no Hash,
# and `...` forwarding needs no Array, Hash or Proc.
class Foo
  def initialize(a:, b: 2)
    @a = a
    @b = b
  end
end

class Busy
  def initialize(a, scale: 1)
    @a = a * scale
    @big = @a > 10
  end
end

class Derived < Foo
  def initialize(a:) = super(a: a, b: 3)
end

class Forwarding < Foo
  def initialize(...) = super(...)
end

def target(x, y = 0, k: 0) = block_given? ? yield(x) : x + y + k
def forward(...) = target(...)
def forward_twice(...) = forward(...)
def forward_with_lead(...) = target(1, ...)
def build(...) = Foo.new(...)

def count(rounds)
  before = GC.stat(:total_allocated_objects)
  i = 0
  while i < rounds
    yield
    i += 1
  end
  GC.stat(:total_allocated_objects) - before
end

def report(label, &block)
  count(200, &block)
  puts "#{label}: #{(count(1000, &block) / 1000.0).round} per call"
end

report("Object.new") { Object.new }
report("one keyword") { Foo.new(a: 1) }
report("permuted keywords") { Foo.new(b: 1, a: 2) }
report("computing initialize") { Busy.new(3, scale: 4) }
report("keywords through super") { Derived.new(a: 1) }
report("... through super") { Forwarding.new(a: 1) }
report("... into new") { build(a: 1) }
report("... positional") { forward(1, 2) }
report("... keywords") { forward(1, k: 2) }
report("... block") { forward(1) { |x| x } }
report("... twice") { forward_twice(1, 2, k: 3) }
report("... after a leading argument") { forward_with_lead(2, k: 3) }

# gc-stress: 1
# switches: all
