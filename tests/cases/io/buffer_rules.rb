# A line cut short by a limit is not counted, and byte reads refuse to skip buffered data.
require_relative "fixtures/scratch"

File.write("file", "abcdef\n")
File.open("file") do |file|
  file.gets(nil, 4)
  p file.lineno
end
File.open("file") do |file|
  file.getc
  fails { file.sysread(1) }
  fails { file.sysseek(0) }
end
File.open("file", "r:iso-8859-1:utf-8") do |file|
  file.ungetc(file.getc)
  fails { file.getbyte }
end

# A long file is read in pieces.
text = "é0123456\n" * 300_000
File.write("long", text)
File.open("long") do |file|
  file.gets
  p file.read(2_500_000) == text.b[10, 2_500_000], file.pos, file.read == text.byteslice(2_500_010..), file.eof?
end
p File.read("long") == text, File.read("long", encoding: "utf-8:iso-8859-1") == text.encode("iso-8859-1")
