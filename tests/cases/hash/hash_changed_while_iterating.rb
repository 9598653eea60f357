# Iteration walks the live hash: deleted entries are skipped, updated values are seen and
# new keys are refused. The ban on new keys ends however the iteration ends.
def stock(size) = (1..size).to_h { [it, it * 10] }

def can_add?(hash)
  hash[:extra] = 0
  hash.delete(:extra)
  true
rescue RuntimeError
  false
end

[4, 8, 9, 200].each do |size|
  hash = stock(size)
  visited = []
  hash.each { |key, _| visited << key; hash.delete(key + 1) }
  skipped = visited == (1..size).step(2).to_a

  hash = stock(size)
  hash.each { |key, value| hash[key + 1] += value if key < size }
  running_total = hash[size]

  hash = stock(size)
  drained = 0
  hash.each_key { |key| drained += 1; hash.delete(key); GC.start if key == 3 }

  hash = stock(size)
  cleared = 0
  hash.each_value { cleared += 1; hash.clear if cleared == 2 }
  puts "size #{size}: skipped #{skipped}, total #{running_total}, drained #{drained}, before clear #{cleared}"
end

hash = stock(3)
puts "new key: #{(hash.each { hash[:new] = 1 } rescue $!.message)}"
puts "after the error: #{can_add?(hash)}"
hash.each { break }
puts "after break: #{can_add?(hash)}"
catch(:out) { hash.each { hash.each { throw :out } } }
puts "after throw from two levels: #{can_add?(hash)}"
puts "after an inner loop ends: #{hash.map { hash.each {}; can_add?(hash) }}"
puts "a copy made meanwhile: #{hash.map { can_add?(hash.dup) }}"

# gc-stress: 1
