# Weak maps keep what is still referred to, through compaction, and lose the rest.
Key = Struct.new(:name)

def fill(map, count) = count.times { |i| map[Key.new("lost #{i}")] = "value #{i}" }

weak = ObjectSpace::WeakMap.new
key, value = Key.new("kept"), +"kept value"
weak[key] = value
weak[1] = :one
fill(weak, 500)
GC.start
GC.compact
p weak[key], weak[Key.new("kept")], weak[1], weak.key?(key), weak.size < 50
p weak.keys.include?(key), weak.values.include?(value)
p weak.delete(key), weak.delete(key) { |missing| missing.name }, weak.key?(key)

by_key = ObjectSpace::WeakKeyMap.new
by_key[key] = +"held by the map alone"
fill(by_key, 500)
GC.start
GC.compact
p by_key[Key.new("kept")], by_key.getkey(Key.new("kept")).equal?(key), by_key.key?(Key.new("other"))
p by_key.inspect[/size=(\d+)/, 1].to_i < 50
p by_key.delete(key), by_key.delete(key), by_key.clear.key?(key)
def attempt = (yield rescue $!)
p(attempt { by_key[1] = 2 })
