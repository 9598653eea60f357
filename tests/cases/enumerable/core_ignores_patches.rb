# Core methods do their own work on arrays, hashes and strings without the public methods, whatever has become of those.
def results
  [[1, 2].zip([3]), [1, 2].flat_map { [it] }, [1, 2, 3].each_cons(2).to_a, [1, 2].product([3]), [1, 2].combination(1).to_a,
   [3, 1].group_by(&:odd?), (1..3).last(2), (1..2).uniq, { a: 1 }.fetch_values(:a), { a: 1 }.transform_values { 2 },
   { a: 1, b: 2 }.except(:a), Set[1].merge([2]).to_a, "1/2".to_r, :name.upcase, [1, 2].lazy.select(&:odd?).first(1)]
end
before = results
{
  Array => %i[map at [] []= << concat shift empty? rindex fill each_index all?], String => %i[lstrip upcase start_with?],
  Hash => %i[[] []= key? keys values empty? transform_values! each_key], Proc => %i[call]
}.each_pair do |owner, names|
  names.each { |name| owner.define_method(name) { |*| raise "#{owner}##{name} was called" } }
end
Array.undef_method(:first)
p before == results

# What Ruby does send, Inlay sends too.
class Countdown < Array
  def each = yield(:mine)
  def size = 7
  def inspect = "Countdown"
end
class Backward < String
  def <=>(other) = -super
  def ===(_) = true
end
list = Countdown.new(2)
p list.each_with_index.to_a, list.inject { 0 }, list.sort_by { 0 }, list.each_entry.size, list.each_entry
p Backward.new("a") < Backward.new("b"), [1].grep(Backward.new), [1].any?(Backward.new), [1].lazy.grep(Backward.new).to_a

class Tens < Array
  def each = super { yield it * 10 }
  def size = 7
end
tens = Tens[2, 1]
p Set.new(tens), Set[2, 20] & tens, Set[2, 20] - tens, Set[20].intersect?(tens), tens.cycle(2).size
