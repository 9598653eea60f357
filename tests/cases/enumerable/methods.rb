# Enumerable over a class whose each yields one value or several.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

numbers = Class.new { include Enumerable; def each(&) = [3, 1, 4, 1, 5].each(&) }.new
pairs = Class.new { include Enumerable; def each = (yield 1, 2; yield 3; yield) }.new
show { [pairs.to_a, pairs.map { it }, pairs.select { true }, pairs.first, pairs.each_with_index.to_a, pairs.count { |_, b| b }] }
show { [numbers.sort, numbers.min(2), numbers.max_by { -it }, numbers.minmax, numbers.sort_by { -it }, numbers.tally] }
show { [numbers.inject(:+), numbers.inject(2, :*), numbers.inject { _1 - _2 }, numbers.sum(0.0), numbers.sum { it * 0.1 }] }
show { [numbers.group_by(&:odd?), numbers.partition(&:odd?), numbers.grep(3..4), numbers.grep_v(1) { it * 2 }, numbers.uniq] }
show { [numbers.each_slice(2).to_a, numbers.each_cons(4).to_a, numbers.zip(1..2), numbers.flat_map { [it, 0] }] }
show { [numbers.chunk(&:odd?).to_a, numbers.chunk_while { _1 < _2 }.to_a, numbers.slice_before(1).to_a] }
show { [numbers.all?(Integer), numbers.any? { it > 4 }, numbers.none?(0), numbers.one?(1), numbers.find_index(4)] }
show { [numbers.take_while(&:odd?), numbers.drop_while(&:odd?), numbers.drop(3), numbers.cycle.first(7), numbers.to_set] }
show { numbers.each_slice(0) }
show { numbers.to_h }

p [[1, 0.1, 0.1], [-7, 0.1, 0.1], [1/3r, 0.5, 0.1], [1, 2r, 3]].map { it.each.sum }, { a: 4, b: 0.1, c: 0.1 }.sum { _2 }
