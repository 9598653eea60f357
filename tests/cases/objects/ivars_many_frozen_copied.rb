# Objects with 0 to 1000 ivars keep values and order through dup, clone, freeze and
# compaction. A warm ivar write still refuses a frozen object.
class Wide
  attr_accessor :v0
  def initialize(count) = count.times { |i| instance_variable_set("@v#{i}", "value #{i}") }
  def pairs = instance_variables.map { |name| [name, instance_variable_get(name)] }
  def mark = @mark = true
  def overwrite = @v0 = :overwritten
  def cached = @v0 ||= :computed
end

def expected(count) = Array.new(count) { |i| [:"@v#{i}", "value #{i}"] }

def outcome
  yield
  :allowed
rescue FrozenError
  :refused
end

counts = [*0..40, 63, 64, 65, 127, 128, 129, 255, 256, 257, 1000]
objects = counts.map { Wide.new(it) }
copies = objects.map(&:dup)
GC.compact
puts "originals: #{objects.map(&:pairs) == counts.map { expected(it) }}"
puts "copies: #{copies.map(&:pairs) == counts.map { expected(it) }}"
puts "copies share values: #{objects.zip(copies).all? { |a, b| a.v0.equal?(b.v0) }}"

copies.each { |copy| 20.times { copy.mark; copy.overwrite; copy.v0 = :written } }
puts "originals after changing copies: #{objects.map(&:pairs) == counts.map { expected(it) }}"

objects.each { |object| 20.times { object.mark; object.overwrite; object.v0 = :final } }
objects.each(&:freeze)
GC.compact
puts "overwrite: #{objects.map { |o| outcome { o.overwrite } }.uniq}"
puts "same value again: #{objects.map { |o| outcome { o.mark } }.uniq}"
puts "writer: #{objects.map { |o| outcome { o.v0 = 1 } }.uniq}"
puts "new ivar: #{objects.map { |o| outcome { o.instance_variable_set(:@extra, 1) } }.uniq}"
puts "remove: #{objects.map { |o| outcome { o.remove_instance_variable(:@v0) } }.uniq}"
puts "||= on a set ivar: #{objects.map(&:cached).uniq}"
puts "dup: #{objects.map { |o| outcome { o.dup.overwrite } }.uniq}"
puts "clone: #{objects.map { |o| outcome { o.clone.overwrite } }.uniq}"
puts "unfrozen clone: #{objects.map { |o| outcome { o.clone(freeze: false).overwrite } }.uniq}"
puts "widest: #{objects.last.instance_variables.size} #{objects.last.pairs.last(2)}"
puts "small one made afterwards: #{Wide.new(1).pairs}"

# gc-stress: 13
# switches: all
