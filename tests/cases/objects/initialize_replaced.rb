# A warm `new` site whose constructor only assigned ivars follows every later change to initialize.
$VERBOSE = nil

class Parent
  def initialize(a, b)
    @parent = a + b
  end
end

class Pair < Parent
  def initialize(a, b)
    @a = a
    @b = b
  end
end

def build = Pair.new(1, 2)
def state(object) = object.instance_variables.map { |name| "#{name}=#{object.instance_variable_get(name)}" }.join(" ")
def report(label) = puts("#{label}: #{Array.new(200) { state(build) }.uniq.join(" | ")}")

report "original"

class Pair
  alias first_initialize initialize
  def initialize(a, b)
    @b = a
    @a = b
  end
end
report "redefined in another order"

offset = 10
Pair.define_method(:initialize) { |a, b| @sum = a + b + offset }
report "define_method"
offset = 20
report "captured local changed"

Pair.remove_method(:initialize)
report "removed"

module Middle
  def initialize(a, b)
    a *= 100
    super
    @middle = true
  end
end
Pair.include(Middle)
report "included"

Pair.alias_method(:initialize, :first_initialize)
report "aliased back"

Pair.prepend(Module.new { def initialize(a, b) = (@front = :yes; super(b, a)) })
report "prepended"
puts "still private: #{Pair.private_method_defined?(:initialize)}"

# gc-stress: 1
# switches: all
