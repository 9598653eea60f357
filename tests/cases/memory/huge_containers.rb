# Elements that move about in a huge array or hash are not lost while a major collection is scanning it in pieces.
SIZE = 60_000
list = Array.new(SIZE) { |i| "item #{i}" }
table = Array.new(SIZE) { |i| [i, "entry #{i}"] }.to_h
ballast = []

300.times do |round|
  case round % 6
  when 0 then list.reverse!
  when 1 then list.unshift(*list.pop(5000))
  when 2 then list.push(*list.shift(7000))
  when 3 then list.insert(10, *list.slice!(-3000..))
  when 4 then list.rotate!(20_011)
  else list.extend(Module.new)
  end
  200.times do |step|
    index = (round * 200 + step) * 7919 % SIZE
    list[index] = list[index].dup
    table[index] = table.delete(index).dup
  end
  ballast << Array.new(1500) { |i| "ballast #{i} that grows the heap" }
  ballast.shift(40) if ballast.size == 60
end

GC.start
p list.sort == Array.new(SIZE) { |i| "item #{i}" }.sort
p table.size, table.all? { |key, value| value == "entry #{key}" }
