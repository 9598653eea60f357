require "stringio"
require "zlib"

IO.pipe do |reader, writer|
  Zlib::GzipWriter.wrap(writer) { |gzip| p IO.copy_stream(StringIO.new("some text"), gzip) }
  Zlib::GzipReader.wrap(reader) do |gzip|
    p IO.copy_stream(gzip, out = StringIO.new, 4), out.string, gzip.read
  end
end
