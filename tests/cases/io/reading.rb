require_relative "fixtures/scratch"

File.write("text", "one\r\ntwo é\n\n\n\nthree--four")
File.open("text") do |file|
  p file.gets, $_, $., file.lineno, file.pos
  p file.gets(5), file.gets(chomp: true), file.gets(""), file.gets, file.eof?
  fails { file.readline }
  file.rewind
  p file.each_line("", chomp: true).to_a, file.rewind, file.readlines("--"), file.rewind, file.gets(nil, 3)
  file.seek(-4, :END)
  p file.getc, file.getbyte, file.ungetc("é"), file.ungetbyte(65), file.read, file.read, file.read(1), file.read(0)
  file.pos = 9
  p file.each_char.first(2), file.pread(3, 0), file.pos, file.read(2, buffer = +"é"), buffer.encoding
  fails { file.write("x") }
  fails { file.each_line(0) { nil } }
  fails { file.read(-1) }
end

p File.read("text", 3, 5), File.binread("text", 2, 9), File.readlines("text", chomp: true), File.foreach("text").count
p File.read("text", mode: "rt")

# A separator or a character may lie across the end of what has been read ahead.
[16_382, 16_383, 16_384].each do |length|
  File.write("long", "#{"a" * length}é<>b<>")
  p [File.readlines("long", "<>").map(&:bytesize), File.open("long") { |file| file.gets(length + 1).bytesize }]
end

File.binwrite("latin", "caf\xE9\n")
p File.read("latin", encoding: "ISO-8859-1:UTF-8"), File.read("latin", encoding: "ISO-8859-1").encoding
File.binwrite("marked", "\xEF\xBB\xBFhi")
p File.read("marked", encoding: "BOM|UTF-8")
File.binwrite("wide", "\uFEFFĊ\nb".encode("UTF-16LE"))
p File.readlines("wide", mode: "rb:BOM|UTF-16LE:UTF-8")

fails { File.read("missing") }
fails { File.read(".") }
fails { File.open("text", "q") }
fails { File.open("text").tap(&:close).read }
fails { File.open("a\0b") }
