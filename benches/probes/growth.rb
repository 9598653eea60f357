# How many times longer each job takes at ten times the size: about 10 if its cost is linear, and 100 if quadratic.
# The first argument scales the sizes, and the second picks jobs by a word of their name.
require "stringio"
require "strscan"

def text(size) = "añb c\n" * size
def numbered(size) = (1..size).to_h { [it, it] }
def compile(source) = eval(source)
def lines(size, &) = Array.new(size, &).join("\n")

# The name of each job, its smaller size, and the work.
JOBS = [
  ["Array#<<", 100_000, ->(n) { n.times.with_object([]) { |i, all| all << i } }],
  ["Array#shift", 100_000, ->(n) { Array.new(n).then { |all| all.shift until all.empty? } }],
  ["Array#unshift", 30_000, ->(n) { n.times.with_object([]) { |i, all| all.unshift(i) } }],
  ["Array as a queue", 30_000, ->(n) { Array.new(n).then { |all| n.times { all << all.shift } } }],
  ["Array turned backwards", 30_000, ->(n) { Array.new(n).then { |all| n.times { all.unshift(all.pop) } } }],
  ["Array#shift(2)", 20_000, ->(n) { Array.new(n).then { |all| all.shift(2) until all.empty? } }],
  ["Array#concat", 30_000, ->(n) { n.times.with_object([]) { |i, all| all.concat([i]) } }],
  ["Array#[]= at the end", 30_000, ->(n) { n.times.with_object([]) { |i, all| all[i] = i } }],
  ["Array#drop(1)", 5_000, ->(n) { Array.new(n).then { |all| all = all.drop(1) until all.empty? } }],
  ["Array#[1..]", 5_000, ->(n) { Array.new(n).then { |all| all = all[1..] until all.empty? } }],
  ["Array#reject!", 30_000, ->(n) { Array.new(n) { it }.reject!(&:odd?) }],
  ["Array#uniq, - and &", 10_000, ->(n) { Array.new(n) { [it] }.then { (it.uniq - it) & it } }],
  ["Array of new objects", 50_000, ->(n) { Array.new(n).then { |all| (n * 4).times { all[it % n] = [it] } } }],
  ["Hash insert", 50_000, ->(n) { numbered(n) }],
  ["Hash insert of multiples", 20_000, ->(n) { (1..n).to_h { [it << 32, it] } }],
  ["Hash insert of floats", 20_000, ->(n) { (1..n).to_h { [it.to_f, it] } }],
  ["Hash#delete", 30_000, ->(n) { numbered(n).then { |all| n.times { all.delete(it) } } }],
  ["Hash#shift", 20_000, ->(n) { numbered(n).then { |all| all.shift until all.empty? } }],
  ["Hash as a cache", 10_000, ->(n) { numbered(n).then { |all| n.times { all[-it] = all.delete(all.first[0]) } } }],
  ["Hash as a stack", 20_000, ->(n) { numbered(n).then { |all| n.times { all[0] = all.delete(0) } } }],
  ["Hash#each when nearly empty", 5_000, ->(n) { numbered(n).keep_if { it == 1 }.then { |all| n.times { all.each {} } } }],
  ["Set add and delete", 10_000, ->(n) { Set.new(1..n).then { |all| all.delete(all.first) until all.empty? } }],
  ["String#<<", 100_000, ->(n) { n.times.with_object(+"") { |_, all| all << "é" } }],
  ["String#<< and size", 10_000, ->(n) { n.times.with_object(+"") { |_, all| (all << "é").size } }],
  ["String#<< and match?", 10_000, ->(n) { n.times.with_object(+"") { |_, all| (all << "é").match?(/é/) } }],
  ["String#<< and =~", 10_000, ->(n) { n.times.with_object(+"") { |_, all| (all << "abcdefgh") =~ /a/ } }],
  ["String#[] in UTF-8", 3_000, ->(n) { text(n).then { |all| all.size.times { all[it] } } }],
  ["String#[] backwards", 3_000, ->(n) { text(n).then { |all| all.size.times { all[-it] } } }],
  ["String#[] in two strings", 3_000, ->(n) { [text(n), text(n)].then { |a, b| a.size.times { a[it] == b[it] } } }],
  ["String#[] from both ends", 3_000, ->(n) { text(n).then { |all| all.size.times { all[it] == all[-it] } } }],
  ["String#[] at random", 3_000, ->(n) { text(n).then { |all| all.size.times { all[it * 7919 % all.size] } } }],
  ["String#[] back in broken text", 1_000, ->(n) { (text(n) << "\xFF").then { |all| all.size.times { all[-it] } } }],
  ["String#[]= in ASCII", 10_000, ->(n) { ("a" * n).then { |all| n.times { all[it] = "b" } } }],
  ["String#setbyte", 10_000, ->(n) { ("a" * n).then { |all| n.times { all.setbyte(it, all.getbyte(it)) } } }],
  ["String#index from", 3_000, ->(n) { text(n).then { |all, at = 0| at += 1 while (at = all.index("c", at)) } }],
  ["Regexp#match from", 3_000, ->(n) { text(n).then { |all, at = 0| at = $~.end(0) while /c/.match(all, at) } }],
  ["String#slice!(0)", 3_000, ->(n) { text(n).then { |all| all.slice!(0, 6) until all.empty? } }],
  ["String#[1..]", 3_000, ->(n) { text(n).then { |all| all = all[6..] until all.empty? } }],
  ["String#chop!", 3_000, ->(n) { text(n).then { |all| all.chop! until all.empty? } }],
  ["String#post_match", 3_000, ->(n) { text(n).then { |all| all = $' while all =~ /\n/ } }],
  ["String#scan", 5_000, ->(n) { text(n).scan(/\S+/) { $~.begin(0) } }],
  ["String#each_char and lines", 5_000, ->(n) { text(n).each_char { it }.each_line { it }.split }],
  ["String#each_line, the first", 3_000, ->(n) { text(n).then { |all| n.times { all.each_line { break } } } }],
  ["Array#pack into a buffer", 10_000, ->(n) { n.times.with_object("".b) { |i, buffer| [i].pack("N", buffer:) } }],
  ["String#tr with long lists", 2_000, ->(n) { Array.new(n) { 0x4E00 + it }.pack("U*").then { it.tr(it, it.reverse) } }],
  ["String#gsub", 10_000, ->(n) { text(n).gsub(/ñ(.)/, '\1').gsub("c") { it * 2 } }],
  ["StringScanner", 5_000, ->(n) { StringScanner.new(text(n)).then { it.scan(/\p{L}+|\s/) until it.eos? } }],
  ["StringIO", 5_000, ->(n) { StringIO.new.then { |io| n.times { io.puts "é" }; io.rewind; io.each_char {} } }],
  ["symbols", 10_000, ->(n) { Array.new(n) { :"s#{it}" } }],
  ["variables", 2_000, ->(n) { Object.new.instance_eval { n.times { instance_variable_set("@v#{it}", 1) } } }],
  ["classes", 2_000, ->(n) { Array.new(n) { Class.new { def a = 1 }.new.tap(&:a) } }],
  ["named classes", 2_000, ->(n) { Module.new.then { |home| n.times { home.const_set("C#{it}", Class.new).new } } }],
  ["singleton classes", 2_000, ->(n) { Array.new(n) { Object.new.extend(Comparable).tap(&:to_s) } }],
  ["methods", 3_000, ->(n) { Class.new { n.times { |i| new.send(define_method("m#{i}") { i }) } } }],
  ["methods over subclasses", 500, lambda { |n|
    base = Class.new
    Array.new(n) { |i| Class.new(base).new.tap { it.send(base.define_method("m#{i}") { i }) } }
  }],
  ["include in many classes", 2_000, ->(n) { Module.new.then { |one| Array.new(n) { Class.new.include(one).new } } }],
  ["include of many modules", 200, ->(n) { Class.new { n.times { include Module.new } } }],
  ["superclass chain", 500, ->(n) { n.times.inject(Object) { |base, _| Class.new(base) }.new }],
  ["caller(1, 1) at each depth", 300, ->(n) { (down = -> { it == 0 || (caller(1, 1) && down.(it - 1)) }).call(n) }],
  ["threads", 200, ->(n) { Array.new(n) { Thread.new { Thread.pass } }.each(&:join) }],
  ["fibers", 200, ->(n) { Array.new(n) { Fiber.new { Fiber.yield }.tap(&:resume) }.each(&:resume) }],
  ["eval", 1_000, ->(n) { n.times { compile("#{it} + 1") } }],
  ["compile statements", 3_000, ->(n) { compile("x = 0\n#{lines(n) { "x += 'a#{it}'.size if x" }}") }],
  ["compile methods", 2_000, ->(n) { compile("Class.new do\n#{lines(n) { "def m#{it}(a) = [a].map { a }" }}\nend") }],
  ["compile locals", 1_000, ->(n) { compile(lines(n) { "v#{it} = #{it}" }) }],
  ["compile a literal", 5_000, ->(n) { compile("{#{lines(n) { "k#{it}: [#{it}.5, 'a']," }}}") }],
  ["compile a case", 1_000, ->(n) { compile("case 0\n#{lines(n) { "when 'a#{it}' then #{it}" }}\nend") }],
  ["compile rescues", 1_000, ->(n) { compile(lines(n) { "begin; #{it}.abs; rescue; 1; ensure; 2.abs; end" }) }]
].freeze

def seconds(work, size)
  GC.start
  start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  work.call(size)
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start
end

JOBS.each do |name, size, work|
  next unless name.include?(ARGV[1] || "")

  size = (size * Float(ARGV[0] || 1)).ceil
  small = Array.new(3) { seconds(work, size) }.min
  large = seconds(work, size * 10)
  puts format("%-30s %8d %9.1f ms %6.1f times", name, size * 10, large * 1000, large / small)
end
