# `new` evaluates its receiver, then its arguments left to right, and only then looks up
# `new` and `initialize`. A local read as an argument keeps the value it had at that moment.
class Triple
  def initialize(a, b, c)
    @a = a
    @b = b
    @c = c
  end

  def to_s = "(#{@a} #{@b} #{@c})"
end

class Named
  def initialize(x:, y:, z: note(:default))
    @all = [x, y, z]
  end

  def to_s = @all.inspect
end

def note(value) = value.tap { $log << value }

def report(label)
  results = Array.new(200) { $log = []; "#{yield} log=#{$log}" }
  puts "#{label}: #{results.uniq.join(" | ")}"
end

report("positional") { note(Triple).new(note(1), note(2), note(3)) }
report("keywords") { Named.new(y: note(1), x: note(2)) }
report("local changed midway") { n = 1; Triple.new(n, n += 1, n *= 5) }
report("keyword local changed") { n = 1; Named.new(z: n, y: (n += 1), x: (n += 1)) }
report("receiver reassigned") { k = Triple; k.new(1, (k = Named; 2), 3) }
report("result replaces argument") { t = 0; t = Triple.new(t, t, t); t = Triple.new(t, 1, t) }
report("nested") { Triple.new(Triple.new(1, 2, 3), 4, Triple.new(5, 6, 7)) }
report("splat then mutation") { list = [1, 2]; Triple.new(*list, list.pop) }
report("nil receiver skips arguments") { nil&.new(note(1)).inspect }

def late(step) = Triple.new(1, 2, change(step))

def change(step)
  Triple.define_method(:initialize) { |a, b, c| @a, @b, @c = c, b, a } if step == 200
  Triple.define_singleton_method(:new) { |*args| "replaced #{args}" } if step == 201
  3
end

200.times { late(0) }
puts "initialize changed by an argument: #{late(200)}"
puts "new changed by an argument: #{late(201)}"

# gc-stress: 1
# switches: all
