# `read(n)` takes no more than it was asked for, so the rest is there for others.
require_relative "fixtures/scratch"

File.write("file", "abcdefghij")
File.open("file") do |file|
  p file.read(2), file.sysread(2), file.read(1), file.sysseek(1, IO::SEEK_CUR)
  File.write("file", "XY", 6)
  p file.read(3)
end

IO.pipe do |reader, writer|
  writer.write("head" + "rest\n")
  writer.close
  p reader.read(4)
  system("cat", in: reader)
end

File.open("wide", "w:utf-16be") { |file| file.syswrite("a") }
p File.binread("wide")
