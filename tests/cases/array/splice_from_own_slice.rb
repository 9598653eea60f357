# Splicing an array with itself, or with a slice that may share its storage,
# uses the source elements as they were before the operation began.
def rebuilt(list, at, drop, source) = list.take(at) + source + list.drop(at + drop)

def failures
  [*1..12, 40, 100].flat_map do |size|
    [0, 1, size / 2, size].uniq.product([0, 1, size]).filter_map do |at, drop|
      deck = Array.new(size) { it }
      source = yield deck
      expected = rebuilt(Array.new(size) { it }, at, drop, source.map { it })
      deck[at, drop] = source
      [size, at, drop] unless deck == expected
    end
  end
end

puts "itself: #{failures { |deck| deck }}"
puts "its head: #{failures { |deck| deck[0...-1] }}"
puts "its copy: #{failures { |deck| deck.dup }}"

deck = [*"a".."h"]
deck[5, 1] = deck[2..]
puts "example: #{deck.join}"

queue = [*1..60]
tail = queue[50..]
queue.concat(tail)
puts "concat of its tail: #{queue.size} #{queue.last(12)} #{tail.sum}"

ring = [*1..6]
ring.insert(2, *ring).concat(ring, ring)
puts "insert and concat: #{ring.join}"

# gc-stress: 1
