# Ordering, joining, summing and combining whole arrays.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [[3, 1, 2].sort, [2.5, 1, -3].sort, %w[b a C].sort, [3, 1, 2].sort { _2 <=> _1 }, [[2, 1], [1, 9]].sort] }
show { [3, "a"].sort }
show { (1..50).to_a.sort { |a, b| (a * b) % 3 - 1 }.size }
show { [[3, 1, 2].min, [3, 1, 2].max(2), [].max, %w[aa b].min_by(&:size), [1, 5, 3].minmax] }
show { [[0.1] * 10, [1, 2.5], [2**62, 2**62], [1r / 3, 1], []].map(&:sum) }
show { [[1, [2, [], [3]], nil, :a].join("-"), [1, 2] * ",", [1, 2] * 2, [].join.encoding] }
show { [[1, [2, [3, [4]]]].flatten, [1, [2, [3]]].flatten(1), [1].flatten!, [[1, 2], [3, 4]].transpose] }
show { [[1, 2], [3]].transpose }
show { [[1, 1, 2, 3] - [1], [1, 1, 2] & [2, 1], [1, 2] | [2, 3], [1, 1.0, 1].uniq, [1, 2, 3].uniq(&:odd?)] }
show { [[1, 2] <=> [1, 3], [1] <=> [1, 0], [1] <=> ["a"], [1] == [1.0], [1].eql?([1.0]), [1, "a"].hash == [1, "a"].hash] }
show { [[1, 2, 3].rotate(-1), [1, nil].compact, [1, 2].zip([3], 4..), [1, 2].product([3, 4]), [[1, 2]].to_h] }
show { [[1, 2, 3].combination(2).to_a, [1, 2, 3].permutation(2).to_a, [1, 2, 3].permutation.size] }
show { [[1, 2].repeated_combination(2).to_a, [1, 2].repeated_permutation(2).to_a, [1].combination(0).to_a] }
show { [[1, 4, 8].bsearch { it >= 4 }, [1, 4, 8].bsearch_index { 8 <=> it }, [1, 2, 1].rindex(1), [1, 2, 3].rfind(&:odd?)] }
show { [1, 2, 1, 3].then { [it.delete(1), it.delete(7) { :none }, it.select!(&:itself), it.reject!(&:odd?)] } }
show { %w[bb a ccc].then { [it.sort_by(&:size), it.max_by(&:size), it.group_by { |s| s.size.odd? }, it.flat_map(&:chars)] } }
show { Class.new(Array) { def each = yield(7) }.new([1, 2]).then { [it.inject(:+), it.min_by(&:-@), it.sort_by(&:-@)] } }
