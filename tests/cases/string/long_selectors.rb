# Selectors of hundreds of characters, with repeats and ranges that overlap.
random = Random.new(1)
letter = -> { (0x4E00 + random.rand(900)).chr("UTF-8") }
range = -> { letter.call.then { "#{it}-#{(it.ord + random.rand(9)).chr("UTF-8")}" } }
selector = ->(runs) { Array.new(runs) { (random.rand(4) == 0 ? range : letter).call }.join }
text = "#{Array.new(40) { letter.call }.join}az"

[99, 101, 400].each do |runs|
  from, to = selector.call(runs) + "a", selector.call(runs / 2)
  puts text.tr(from, to), text.tr_s(from, "x-z"), text.tr("^#{from}", to), text.delete(from), text.delete("^#{from}")
  p text.count(from, to), (text * 2).chars.sort.join.squeeze(from).size
end

long = Array.new(5) { |number| "#{"x" * 2000}#{number * 3 % 5}" }
p long.sort.map { it[-1] }, long.max[-1], long.min(2).map { it[-1] }, long <=> long.reverse, (long + ["y"]).sort.last
