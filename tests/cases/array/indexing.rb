# Reading and changing an array by position.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

a = [1, 2, 3, 4, 5]
show { [a[1], a[-1], a[9], a[1, 2], a[5, 1], a[6, 1], a[1..], a[..-2], a[1...-1], a[-9..], a[1.9]] }
show { [a[(0..).step(2)], a[(-1..0).step(-2)], a.values_at(0, -1, 3..6), a.first(2), a.last(2), a.drop(9)] }
show { a["x"] }
show { a.first(-1) }
show { a.fetch(10) }
show { [a.fetch(10, :none), a.fetch(10) { it * 2 }, a.fetch_values(0, -1), [[1, [2]]].dig(0, 1, 0)] }
show { [1].dig(0, 0) }
show { a.dup.tap { it[7] = 0 } }
show { a.dup.tap { it[1, 3] = [9] } }
show { a.dup.tap { it[6..8] = 1 } }
show { a.dup[-9] = 0 }
show { a.dup[-9..1] = 0 }
show { [a.dup.insert(-2, :x), a.dup.insert(7, :x), a.dup.fill(0, 3, 4), a.dup.fill(1..2) { it * 10 }] }
show { a.dup.then { [it.slice!(1..2), it.delete_at(-1), it.pop(5), it.shift, it.unshift(1, 2).push(3)] } }
show { [Array.new(2), Array.new(2, 0), Array.new(3) { it * it }, Array.new([1]), Array[1, 2]] }
show { Array.new(-1) }
show { a.dup.freeze << 1 }
