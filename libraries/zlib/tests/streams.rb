require "zlib"

def failure
  yield
rescue Zlib::Error, TypeError, RangeError => e
  [e.class, e.message]
end

text = (1..20_000).map { "line #{it * it}\n" }.join
p Zlib.crc32("123456789"), Zlib.adler32("123456789"), Zlib.crc32, Zlib.adler32, Zlib.crc32("p", -305_419_897)
p Zlib.crc32_combine(Zlib.crc32("ab"), Zlib.crc32("cde"), 3) == Zlib.crc32("abcde")
p Zlib.adler32_combine(Zlib.adler32("ab"), Zlib.adler32("cde"), 3) == Zlib.adler32("abcde")
p failure { Zlib.crc32("a", 2**128) }, failure { Zlib.inflate(nil) }

[nil, 0, 1, 9].each { |level| p Zlib.inflate(Zlib.deflate(text, level)) == text }
{ -15 => -15, 9 => 0, 31 => 31, 15 => 47, 30 => 47 }.each do |writing, reading|
  deflate = Zlib::Deflate.new(6, writing, 8, Zlib::FILTERED)
  bytes = text.lines.each_slice(700).map { deflate.deflate(it.join) }.join + deflate.finish
  inflate = Zlib::Inflate.new(reading)
  back = bytes.bytes.each_slice(999).map { inflate.inflate(it.pack("C*")) }.join
  p [back == text, inflate.finished?, deflate.total_in, inflate.total_in == deflate.total_out, deflate.adler]
end

# A flush makes all that has been written readable.
deflate, inflate = Zlib::Deflate.new, Zlib::Inflate.new
p inflate.inflate(deflate.deflate("one", Zlib::SYNC_FLUSH))
deflate << "two"
deflate.params(Zlib::BEST_SPEED, Zlib::DEFAULT_STRATEGY)
p inflate.inflate((deflate << "three").flush), inflate.inflate("#{deflate.finish}rest"), inflate.finish
deflate.reset
p Zlib.inflate(deflate.deflate("again", Zlib::FINISH))
deflate.close
p deflate.closed?, failure { deflate << "late" }

sizes = []
p Zlib.inflate(Zlib.deflate("0" * 40_000)) { sizes << it.bytesize }, sizes

deflate = Zlib::Deflate.new
deflate.set_dictionary("shared words")
bytes = deflate.deflate("shared words again", Zlib::FINISH)
inflate = Zlib::Inflate.new
p failure { inflate << bytes }, failure { inflate.set_dictionary("other words") }
inflate.set_dictionary("shared words")
p inflate.finish
p Zlib::Inflate.new.tap { it.add_dictionary("shared words") }.inflate(bytes)

bytes = Zlib.deflate(text)
p failure { Zlib.inflate(bytes[0..-9]) }, failure { Zlib.inflate("plain text") }, failure { Zlib.inflate("") }
p failure { Zlib.inflate(bytes.chop + (bytes.getbyte(-1) ^ 1).chr) }
p failure { Zlib::Deflate.new(10) }, failure { Zlib::Deflate.new(1, 7) }, failure { Zlib::Inflate.new(99) }
