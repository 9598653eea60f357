require "stringio"

io = StringIO.new
io.puts "a", [1, 2]
io << :é << "\n\n\n"
io.printf("%s", "end")
p io.string, io.pos, io.rewind, io.gets, $_, io.lineno, io.gets("", chomp: true), io.read, io.eof?, io.read(1)
io.pos = 6
p io.getc, io.ungetc("ü"), io.each_char.first(1), io.pread(2, 0), io.rewind, io.readlines(3), io.size

io = StringIO.new(+"abc")
io.pos = 5
io.write("x")
p io.string, io.truncate(2), io.string, io.read, io.dup.tap(&:rewind).read(1), io.pos
p StringIO.new(+"abc", "a").tap { |log| log.write("d") }.string, StringIO.new(+"abc", "w").string
p StringIO.new("".encode("ISO-8859-1")).tap { |latin| latin.write("é") }.string.bytes

[-> { StringIO.new("a".freeze).write("b") }, -> { io.tap(&:close).read }, -> { StringIO.new("").readline }].each do |use|
  use.call
rescue IOError => e
  p e
end

$stdout = StringIO.new
puts "captured"
STDOUT.puts $stdout.string.inspect
