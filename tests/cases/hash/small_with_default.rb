# gc-stress: 1
# switches: all
# A default stays with a hash of any size, whether it is set before the pairs or after them.
(0..10).each do |size|
  before = Hash.new("none #{size}")
  size.times { before[it] = it.to_s }
  after = (0...size).to_h { [it, it.to_s] }
  after.default = "late #{size}"
  lazy = Hash.new { |hash, key| hash[key] = "made #{key}" }
  size.times { lazy[it] }
  GC.compact
  p [before[:missing], after[:missing], lazy[size], before == after, before.dup[-1], lazy.dup[-1], lazy.size]
  after.default = nil
  lazy.default = 0
  GC.compact
  after[:more] = 1
  p [after[:missing], after.size, lazy[:missing], lazy.default_proc, before.clear[0], before.replace(after)[:missing]]
end

counts = Hash.new(0)
"abracadabra".each_char { counts[it] += 1 }
p counts, counts.compare_by_identity[:z], { a: 1 }.replace(Hash.new(7))[:a]
block = proc { :block }
p Hash.new(block)[1].equal?(block), Hash.new(&block)[1], Hash.new(&block).default
