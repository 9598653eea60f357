# The input is what zlib or gzip might have written, and also a text to compress.
require "stringio"
require "zlib"

# Gives a few bytes at a time.
class Trickle < StringIO
  def readpartial(_length) = super(3)
end

def exercise(bytes)
  whole = attempt(Zlib::Error) { Zlib::GzipReader.new(StringIO.new(bytes)).read.b }
  trickled = attempt(Zlib::Error) { read_in_parts(Zlib::GzipReader.new(Trickle.new(bytes))) }
  expect_same(whole, trickled) if [whole, trickled].all?(String)
  attempt(Zlib::Error) { Zlib.gunzip(bytes) }
  attempt(Zlib::Error) { Zlib::GzipReader.zcat(StringIO.new(bytes)) }
  [15, -15, 47].each { |bits| inflate(bytes, bits) }
  expect_same(bytes, Zlib.gunzip(Zlib.gzip(bytes, level: bytes.size % 10))) if bytes.sum % 8 == 0
end

def read_in_parts(reader)
  [reader.orig_name, reader.comment, reader.mtime, reader.level, reader.os_code].inspect
  parts = [reader.getc, reader.gets(nil, 5), reader.gets, reader.read(2), reader.read]
  reader.unused
  parts.compact.map(&:b).join.b
end

def inflate(bytes, bits)
  whole, halves = [[bytes], bytes.unpack("a#{bytes.size / 2}a*")].map do |parts|
    stream = Zlib::Inflate.new(bits)
    stream.add_dictionary("words")
    attempt(Zlib::Error) { parts.map { |part| stream.finished? ? "" : stream.inflate(part) }.join.b }
  ensure
    stream.close
  end
  expect_same(whole, halves) if [whole, halves].all?(String)
end
