# `puts`, `print`, `p` and `pp`, and a replaced `$stdout`.
cycle = [1]
cycle << cycle
puts nil, [1, [2, nil]], "line\n", cycle
print 1, :a, "\n"
printf("%03d\n", 7)
$stdout << 1 << "\n"

Item = Struct.new(:name, :tags)
pp cycle, "one\ntwo", (1..30).map { it * 1000 }.each_slice(15).to_a
pp({ title: "a" * 40, "key" => { list: ["b" * 30, "c" * 30, "d" * 30] }, item: Item.new("e" * 50, [:f] * 9) })
pp ["a" * 35, "b" * 36], ["a" * 35, "b" * 37]

sink = Object.new
def sink.write(*parts) = (@text ||= +"") << parts.join
$stdout = $stderr = sink
puts "x"
p :y
warn "z", uplevel: 0
$stdout, $stderr = STDOUT, STDERR
p sink.instance_variable_get(:@text)
