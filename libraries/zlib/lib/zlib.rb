# frozen_string_literal: true

# Compression in the deflate, zlib and gzip formats.
module Zlib
  # The releases of Ruby's own library, and of the zlib under it, whose interfaces this one has.
  VERSION = "3.2.3"
  ZLIB_VERSION = "1.3.1.zlib-rs"

  {
    NO_COMPRESSION: 0, BEST_SPEED: 1, BEST_COMPRESSION: 9, DEFAULT_COMPRESSION: -1,
    DEFAULT_STRATEGY: 0, FILTERED: 1, HUFFMAN_ONLY: 2, RLE: 3, FIXED: 4,
    MAX_WBITS: 15, DEF_MEM_LEVEL: 8, MAX_MEM_LEVEL: 9,
    NO_FLUSH: 0, SYNC_FLUSH: 2, FULL_FLUSH: 3, FINISH: 4,
    BINARY: 0, ASCII: 1, TEXT: 1, UNKNOWN: 2,
    OS_MSDOS: 0, OS_AMIGA: 1, OS_VMS: 2, OS_UNIX: 3, OS_VMCMS: 4, OS_ATARI: 5, OS_OS2: 6, OS_MACOS: 7, OS_ZSYSTEM: 8,
    OS_CPM: 9, OS_TOPS20: 10, OS_WIN32: 11, OS_QDOS: 12, OS_RISCOS: 13, OS_UNKNOWN: 255, OS_CODE: 3
  }.each { |name, number| const_set(name, number) }

  class Error < StandardError; end
  %i[StreamEnd NeedDict DataError StreamError MemError BufError VersionError InProgressError].each do |name|
    const_set(name, Class.new(Error))
  end

  private_constant :Codec

  class << self
    def __string(value)
      String.try_convert(value) or raise TypeError, "no implicit conversion of #{value.nil? ? "nil" : value.class} into String"
    end

    def __integer(value, default = nil)
      return default if value.nil? && default

      Integer.try_convert(value) or raise TypeError, "no implicit conversion of #{value.class} into Integer"
    end

    # Has the block add `source`, which is a string or an IO, to the sum.
    def __checksum(source, start, default)
      sum = __integer(start, default)
      raise RangeError, "bignum too big to convert into 'unsigned long'" if sum.bit_length > (sum < 0 ? 63 : 64)
      return default if source.nil?

      sum &= 0xFFFF_FFFF
      return yield(__string(source), sum) unless source.is_a?(IO)

      while (chunk = source.read(65_536))
        sum = yield(chunk, sum)
      end
      sum
    end

    __conceal
  end

  module_function :crc32_combine, :adler32_combine, :crc_table

  module_function

  def zlib_version = +ZLIB_VERSION
  def crc32(source = nil, start = nil) = Zlib.__checksum(source, start, 0) { |text, sum| Zlib.__crc32(text, sum) }
  def adler32(source = nil, start = nil) = Zlib.__checksum(source, start, 1) { |text, sum| Zlib.__adler32(text, sum) }
  def deflate(text, level = nil, &block) = Deflate.deflate(text, level, &block)
  def inflate(bytes, &block) = Inflate.inflate(bytes, &block)

  def gzip(text, level: nil, strategy: nil)
    text = Zlib.__string(text)
    writer = GzipWriter.new(bytes = Sink.new, level, strategy)
    writer.mtime = 0
    writer.write(text)
    writer.finish
    bytes.string
  end

  def gunzip(bytes)
    reader = GzipReader.new(Source.new(Zlib.__string(bytes)), encoding: Encoding::BINARY)
    reader.read.tap { reader.finish }
  end

  # The least of an IO that gzip needs, for a string.
  Sink = Struct.new(:string) do
    def write(bytes) = (self.string ||= String.new) << bytes
  end
  Source = Struct.new(:rest) do
    def read(_length) = rest.tap { self.rest = nil }
  end
  private_constant :Sink, :Source
end

require "zlib/streams"
require "zlib/gzip_file"
require "zlib/gzip_reader"
require "zlib/gzip_writer"
