require_relative "fixtures/scratch"

File.open("out", "w") do |file|
  file.puts "a", [1, [nil]], :b
  file.print 1, 2
  file.printf("%03d", 7)
  file.putc "xy"
  file.putc 10
  file << 1.5 << "\n"
  p file.write("é", 1), file.pos, file.size, file.sync, file.inspect
  fails { file.read }
end
p File.read("out")

File.open("out", "r+") do |file|
  file.gets
  file.write("X")
  p file.gets, file.pwrite("Y", 0), file.truncate(4)
end
File.write("out", "!", mode: "a")
File.write("out", "_", 1)
p File.read("out")
fails { File.open("out", "wx") }
fails { File.open("out", File::WRONLY | File::CREAT | File::EXCL) }

File.open("private", File::WRONLY | File::CREAT, 0o600) { |file| puts file.stat.mode.to_s(8) }
File.write("latin", "é\n", encoding: "ISO-8859-1", newline: :crlf)
p File.binread("latin")

original = File.open("out")
original.read(1)
p original.dup.read, original.reopen("latin", "rb").read, original.path

saved = $stdout.dup
$stdout.reopen("captured", "w")
puts "from Ruby"
system("echo from a child")
$stdout.reopen(saved)
p File.read("captured"), $stdout.fileno

p IO.copy_stream("captured", "copy", 4, 5), File.read("copy")
IO.open(IO.sysopen("copy", "a"), "a") { |io| io.write("!") }
p File.read("copy")

File.open("copy") do |first|
  File.open("copy") { |second| p first.flock(File::LOCK_EX), second.flock(File::LOCK_SH | File::LOCK_NB) }
end
