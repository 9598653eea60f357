# Text files as other systems save them, a line or a character at a time.
path = "#{ENV.fetch("TMPDIR", "/tmp")}/wide_text_case_#{Process.pid}"

# One byte order mark for a whole stream.
%w[UTF-16 UTF-32].each do |name|
  File.open(path, "w:#{name}") { it.puts "a", "é" }
  p File.binread(path), File.readlines(path, mode: "rb:#{name}:utf-8")
end

File.binwrite(path, "\uFEFFa\r\n\u0A0D\rb\r\n\r\nc\r".encode("UTF-16LE"))
p File.readlines(path, mode: "rt:bom|utf-8:utf-8"), File.readlines(path, mode: "rt:bom|utf-8:utf-8", chomp: true)
p File.open(path, "rt:bom|utf-8:utf-8") { it.each_char.to_a }, File.read(path, encoding: "bom|utf-8:utf-8").encoding
p File.open(path, "rb:utf-16:utf-8") { [it.gets, it.getc, it.read, it.external_encoding, it.rewind, it.gets] }

File.binwrite(path, "a\r\nb\r\n\r\n\r\nc\r\rd")
p File.open(path, "rt") { it.readlines("") }

# The second byte of this character is a backslash.
File.binwrite(path, "表\\x".encode("Windows-31J"))
p File.open(path, "r:windows-31j") { it.readlines("\\").map(&:size) }
File.delete(path)

# An open folder is followed through a rename.
Dir.mkdir(path)
File.write("#{path}/x", "")
Dir.open(path) do |folder|
  File.rename(path, "#{path}.moved")
  p folder.to_a.sort, folder.children
end
File.delete("#{path}.moved/x")
Dir.rmdir("#{path}.moved")
