# Every kind of target, and the order in which its parts are evaluated.
class Box
  attr_accessor :value
  def initialize = @cells = {}
  def [](*key) = @cells[key]
  def []=(*key, value)
    @cells[key] = value
    :ignored
  end
end

def note(value) = (print value.inspect, " "; value)

a, (b, *c), *d, e = 1, [2, 3, 4], 5, 6, 7
p [a, b, c, d, e]
a, b = b, a
first, = [8, 9]
*, last = 1, 2, 3
p [a, b, first, last], (x, y = 5), [x, y]

box = Box.new
p box[1, 2] = 3, box[*[1, 2]] += 4, box[] ||= 5, box[] &&= 6, (box.value ||= 7), (box.value <<= 1)
none = nil
p (none&.value = note(1)), (none&.value += note(2)), (box&.value = 3)
list = [0, 0]
list[note(0)], list[note(1)] = note(:a), note(:b)
p list

LIMIT ||= 1
Box::SIZE ||= 2
Box::SIZE ||= 3
$count ||= 0
$count += 2
@seen &&= 1
p LIMIT, Box::SIZE, $count, @seen
class Box
  @@made ||= 10
  p @@made -= 1
end
