# Array iterators re-read the length and storage at every step, so a block may
# grow the array far beyond its first capacity or shrink it under the cursor.
def grow(method)
  work = [1, 2, 3]
  calls = 0
  work.public_send(method) do |item|
    calls += 1
    work << item + 3 if item <= 297
    GC.compact if calls == 20
    yield item
  end
  "#{calls} calls, #{work.size} left, sum #{work.sum}"
end

puts "each: #{grow(:each) { it }}"
puts "map!: #{grow(:map!) { it * 2 }}"
puts "delete_if: #{grow(:delete_if, &:even?)}"
puts "select!: #{grow(:select!) { it % 3 == 0 }}"
puts "index: #{grow(:index) { it == 250 }}"
puts "sum: #{grow(:sum) { it }}"

guests = %w[ann bob cy di ed flo]
greeted = []
guests.each { |name| greeted << guests.delete(name) }
puts "deleting the current one: #{greeted} #{guests}"

numbers = [*1..100]
puts "popping in map: #{numbers.map { numbers.pop }.size} #{numbers.size}"

numbers = [*1..100]
seen = []
numbers.each { |n| seen << n; numbers.replace([7, 8, 9]) if n == 1 }
puts "replaced by a short one: #{seen}"

numbers = [*1..100]
seen = []
numbers.reverse_each { |n| seen << n; numbers.slice!(3..) }
puts "shrunk in reverse_each: #{seen}"

numbers = [*1..8]
numbers.reject! { |n| break if n == 6; n.even? }
puts "reject! left early: #{numbers}"

# gc-stress: 1
