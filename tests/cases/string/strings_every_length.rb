# Strings of every length from 0 to 700 stay correct when grown, shrunk, replaced or
# appended to themselves, and can be changed again after compaction.
SOURCE = Array.new(2200) { |i| 33 + i * 7 % 90 }.freeze
LENGTHS = 0..700

def bytes(length, from = 0) = SOURCE[from, length]
def text(length, from = 0) = bytes(length, from).pack("C*")

def check(label)
  pairs = LENGTHS.map { |n| yield text(n), n }
  wrong = LENGTHS.reject { |n| pairs[n][0].bytes == pairs[n][1] }
  GC.compact
  pairs.each { |string, _| string << "!" }
  moved = LENGTHS.reject { |n| pairs[n][0].bytes == pairs[n][1] + [33] }
  puts "#{label}: wrong at #{wrong}, after compaction #{moved}, #{pairs.sum { it[0].bytesize }} bytes"
end

check("append one") { |s, n| [s << SOURCE[n], bytes(n + 1)] }
check("append many") { |s, n| [s << text(300, n), bytes(n + 300)] }
check("append itself") { |s, n| [s << s, bytes(n) * 2] }
check("concat itself twice") { |s, n| [s.concat(s, s), bytes(n) * 3] }
check("prepend itself") { |s, n| [s.prepend("<", s), [60] + bytes(n) * 2] }
check("insert itself") { |s, n| [s.insert(n / 2, s), bytes(n / 2) + bytes(n) + bytes(n - n / 2, n / 2)] }
check("cut the head") { |s, n| s.slice!(0, n / 2); [s, bytes(n - n / 2, n / 2)] }
check("cut the tail") { |s, n| s[n / 3..] = ""; [s, bytes(n / 3)] }
check("grow then shrink") { |s, n| (s << text(900)).slice!(n..); [s, bytes(n)] }
check("replace") { |s, n| [s.replace(text(700 - n, 5)), bytes(700 - n, 5)] }
check("replace with itself") { |s, n| [s.replace(s), bytes(n)] }
check("clear and refill") { |s, n| [s.clear << text(n / 2, 9), bytes(n / 2, 9)] }

grown = text(0)
table = LENGTHS.to_h { |n| [text(n), n] }
misses = LENGTHS.reject { |n| (table[grown] == n).tap { grown << SOURCE[n] } }
puts "a growing string as a hash key: misses at #{misses}"

# gc-stress: 97
# switches: all
