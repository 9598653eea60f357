require "stringio"
require "zlib"

def failure
  yield
rescue Zlib::Error, EOFError, ArgumentError => e
  [e.class, e.message]
end

def reader(bytes, **options) = Zlib::GzipReader.new(StringIO.new(bytes), **options)

io = StringIO.new(String.new)
writer = Zlib::GzipWriter.new(io, Zlib::BEST_COMPRESSION)
writer.mtime = Time.utc(2020, 1, 2)
writer.orig_name = "notes.txt"
writer.comment = "kept\0dropped"
p writer.write("café\n", 12)
writer << "a" << :b
writer.puts [1, [2]], "three\n"
writer.printf("%03d\n\n\n", 7)
writer.print "last", "!"
writer.putc 65
p writer.pos, failure { writer.comment = "late" }, writer.finish.equal?(io), io.closed?, failure { writer.write("x") }
bytes = io.string

file = reader(bytes, external_encoding: "UTF-8")
p file.mtime.utc, file.orig_name, file.comment, file.level, file.os_code
p file.gets(4), file.getc, file.read(2), file.gets("\n", -1), file.lineno, file.pos
file.ungetc("é")
p file.readchar, file.gets(""), file.readpartial(3), file.read, file.eof?, file.read, file.read(1), file.gets
p failure { file.readbyte }, failure { file.read(-1) }, file.unused, file.rewind, file.each_line.first(2)
p reader(bytes, encoding: "ISO-8859-1:UTF-8").gets

long = (1..30_000).map { "#{it}\r\n" }.join
p reader(Zlib.gzip(long)).each_line("\r\n").sum(&:to_i), Zlib.gunzip(Zlib.gzip(long, level: 1)) == long
p Zlib.gunzip(Zlib.gzip("")), Zlib.gunzip(Zlib.gzip("é")).encoding

two = Zlib.gzip("one\n") + Zlib.gzip("two\n")
first = reader(two)
p first.read, first.unused == Zlib.gzip("two\n"), Zlib::GzipReader.zcat(StringIO.new(two))

damaged = ->(index) { bytes.dup.tap { it.setbyte(index, it.getbyte(index) ^ 1) } }
[damaged[-5], damaged[-1], damaged[0], damaged[2], bytes[0..-3], bytes[0..-15], bytes[0, 14], ""].each do |bad|
  p failure { reader(bad).tap(&:read).close }
end
