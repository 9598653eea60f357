# Arrays of every length from 0 to 130 keep their elements alive and in order when they
# grow, shrink or are sliced, and can be changed again after compaction.
LENGTHS = 0..130

def list(length, from = 0) = Array.new(length) { |i| "e#{from + i}" }

def check(label)
  arrays = LENGTHS.map { |n| yield(list(n), n)[0] }
  GC.compact
  arrays.each { it << "last" }
  GC.start
  wrong = LENGTHS.reject { |n| arrays[n] == yield(list(n), n)[1] + ["last"] }
  puts "#{label}: wrong at #{wrong}, #{arrays.sum(&:size)} elements"
end

check("push") { |a, n| [a.push("e#{n}"), list(n + 1)] }
check("unshift") { |a, n| [a.unshift("e-2", "e-1"), list(n + 2, -2)] }
check("concat itself") { |a, n| [a.concat(a), list(n) + list(n)] }
check("store past the end") { |a, n| a[n + 3] = "far"; [a, list(n) + [nil, nil, nil, "far"]] }
check("pop then store past the end") { |a, n| a.pop(n); a[n] = "far"; [a, [nil] * n + ["far"]] }
check("shift half") { |a, n| a.shift(n / 2); [a, list(n - n / 2, n / 2)] }
check("grow then shrink") { |a, n| a.concat(list(200)).pop(200); [a, list(n)] }
check("replace") { |a, n| [a.replace(list(130 - n, 7)), list(130 - n, 7)] }
check("slice, source overwritten") { |a, n| part = a[n / 4, n / 2]; a.fill("x"); [part, list(n / 2, n / 4)] }
check("source, slice extended") { |a, n| a[0, n / 2] << "x"; [a, list(n)] }
check("used as a queue") { |a, n| 50.times { |i| a.push("e#{n + i}").shift }; [a, list(n, 50)] }

# gc-stress: 97
# switches: all
