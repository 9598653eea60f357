# frozen_string_literal: true

module Zlib
  # Compresses what is written to it, and writes that to an IO as a gzip file.
  class GzipWriter < GzipFile
    def self.open(path, *arguments, **options, &block) = __open_path(path, "wb", *arguments, **options, &block)

    def initialize(io, level = nil, strategy = nil, **options)
      super()
      @level, @os_code, @has_header = Zlib.__integer(level, DEFAULT_COMPRESSION), OS_CODE, false
      __attach(io, Deflate.new(level, -MAX_WBITS, DEF_MEM_LEVEL, strategy), **options)
    end

    def mtime=(time)
      __require_no_header
      @mtime = Integer(time)
    end

    def orig_name=(name)
      __require_no_header
      @name = __before_nul(name)
    end

    def comment=(comment)
      __require_no_header
      @comment = __before_nul(comment)
    end

    def pos = __open.total_in
    alias tell pos
    alias total_in pos
    def total_out = __open.total_out

    def write(*objects)
      objects.sum do |object|
        text = object.is_a?(String) ? object : object.to_s
        text = text.encode(@external, **@conversion) if @internal && @external != Encoding::BINARY
        @crc = Zlib.__crc32(text, @crc)
        __deflate(text, @is_synced ? SYNC_FLUSH : NO_FLUSH)
        text.bytesize
      end
    end

    def flush(flush = nil)
      __deflate("", Zlib.__integer(flush, SYNC_FLUSH))
      @io.flush if @io.respond_to?(:flush)
      self
    end

    def <<(object) = tap { write(object) }
    def printf(template, *values) = write(format(template, *values)).then { nil }
    def putc(char) = write(char.is_a?(String) ? char[0] : (Zlib.__integer(char) & 0xFF).chr).then { char }

    def print(*objects)
      write(objects.map(&:to_s).join($, || ""), *$\)
      nil
    end

    def puts(*objects)
      lines = objects.flatten.map(&:to_s)
      (lines.empty? ? [""] : lines).each { write(it.end_with?("\n") ? it : "#{it}\n") }
      nil
    end

    def __require_no_header
      __open
      raise GzipFile::Error, "header is already written" if @has_header
    end

    def __before_nul(text)
      text = text.to_s
      text.byteslice(0, text.b.index("\0") || text.bytesize)
    end

    def __header
      @has_header = true
      @mtime ||= Time.now.to_i
      flags = (@name ? HAS_NAME : 0) | (@comment ? HAS_COMMENT : 0)
      effort = { BEST_SPEED => FASTEST, BEST_COMPRESSION => SMALLEST }.fetch(@level, 0)
      [MAGIC, DEFLATED, flags, @mtime, effort, @os_code].pack("a2CCVCC") + [@name, @comment].compact.map { "#{it.b}\0".b }.join
    end

    # Short output goes in one write, with the header or the footer, as a reader that stops early may count on.
    def __deflate(text, flush, footer = "")
      stream, waiting = __open, @has_header ? String.new : __header
      unless stream.finished? && text.empty?
        stream.__deflate(text, flush) { @io.write(waiting.slice!(0..) << it) }
      end
      waiting << stream.flush_next_out << footer
      @io.write(waiting) unless waiting.empty?
      @io.flush if @is_synced && @io.respond_to?(:flush)
    end

    def __end = __deflate("", FINISH, [@crc, @stream.total_in].pack("VV"))

    __conceal
  end
end
