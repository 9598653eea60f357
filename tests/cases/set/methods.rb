# Set's membership and algebra.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

set = Set[1, 2, 3]
show { [set, set | [4], set & [2, 9], set - [1], (set ^ [3, 4]).sort, set.include?(2), set.dup.add?(1), set.dup.delete?(1)] }
show { [set <= set, set < set, set > Set[1], set <=> Set[9], set.disjoint?([7]), set == Set[3, 2, 1]] }
show { [set.classify(&:odd?), Set[set, 4].flatten, set.dup.map!(&:succ), set.dup.select!(&:odd?), { set => 1 }[Set[3, 2, 1]]] }
show { set.dup.freeze << 4 }
show { set.subset?([1]) }
