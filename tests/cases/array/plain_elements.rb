# What is done without calls for integers and symbols gives way to other elements.
Near = Struct.new(:number) { def ==(other) = other == number }
mixed = [1, :a, nil, 2, 2.0, Near.new(2), 3]
[mixed, [1, 2, :a, 2, nil]].each do |list|
  p list.count(2), list.rindex(2), list.rindex(9), list.dup.then { [_1.delete(2), _1] }, list.dup.delete(9) { :none }
  p list.compact, list.dup.compact!, list == list.dup
end

largest = (2**62) - 1
p ([largest] * 9).inject(:+), ([-largest - 1] * 9).sum, [1, 2, 3, 4, 0.5].inject(:+), [1, 2].inject(0.5, :+)
p [].inject(:+), [].inject(3, :+), [1, 2].inject(2**70, :+), [3, 9, 9.5, 2].max, [3, 1, 0.5, 2].min

numbers = Array.new(500) { _1 * 7919 % 331 }
[0, 1, 5, 200, 600].each do |count|
  p numbers.max(count) == numbers.sort.reverse.first(count), numbers.min(count) == numbers.sort.first(count)
end
p numbers.max(3) { |a, b| b <=> a }, numbers.map(&:to_s).min(3), (numbers + [400.5, 2**70]).max(3), (1..500).to_a.max(2)
p((numbers + ["a"]).max(2)) rescue p $!.class
[1, 2, 3].zip([4, 5]) { |a, b| p [a, b] }
# gc-stress: 10
