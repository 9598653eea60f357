# Walking, stepping and searching ranges.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [(1..4).to_a, (1...4).sum, ("a".."e").to_a, (:a..:c).to_a, (1..).first(2), (1..9).last(2), (1..3).reverse_each.to_a] }
show { [(1..3).size, (1...3.5).size, (1..).size, ("a".."z").size, (3..1).count, (1..), (..1), (nil..nil), ("a"..."b").to_s] }
show { (0.5..2).each { it } }
show { (1..).to_a }
show { [(1..10).step(3).to_a, (1.0..2.0).step(0.5).to_a, (1.0...2.0).step(0.5).to_a, ("a".."e").step(2).to_a] }
show { [(1..10) % 3, 1.step(10, 3), 1.step(by: 2), (10..1).step(-4).to_a, (1..10).step(4).last(2), ("a".."aaa").step("a").to_a] }
show { [(1..5).cover?(2..3), (1...5).cover?(1..5), (1..5).cover?(1...6), (1..5) === 2.5, ("a".."z").include?("bb")] }
show { [(1..5).overlap?(5..6), (1...5).overlap?(5..6), (1...5).max, (1..5).min(2), (1..5).max(2), (5..1).minmax] }
show { (1.0...2.0).max }
show { [(0..100).bsearch { it * it >= 50 }, (0..).bsearch { it >= 1000 }, (0.0..4.0).bsearch { it * it >= 2 }] }
show { Range.new(1, "a") }
show { [(1..2).dup.frozen?, (nil..nil).include?(1), (..5).max(2), (1...4).map { it * 2 }, (3..1).map { it }] }
