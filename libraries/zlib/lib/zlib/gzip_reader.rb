# frozen_string_literal: true

module Zlib
  # Reads one member of a gzip file from an IO, decompressing no more of it than is asked for.
  class GzipReader < GzipFile
    include Enumerable

    READ_SIZE = 2048
    private_constant :READ_SIZE

    def self.open(path, **options, &block) = __open_path(path, "rb", **options, &block)

    # Reads every member. With a block, it yields their lines.
    def self.zcat(io, options = {}, &block)
      texts = []
      loop do
        reader = new(io, **options)
        block ? reader.each_line(&block) : texts << reader.read
        unused = reader.unused
        reader.finish
        io.pos -= unused.bytesize if unused
        return block ? nil : texts.join if io.eof?
      end
    end

    def initialize(io, **options)
      super()
      __attach(io, Inflate.new(-MAX_WBITS), **options)
      __read_header
    end

    def lineno = __open.then { @lineno }
    def pos = __open.total_out - __buffered
    alias tell pos
    def total_in = __open.total_in
    def total_out = pos
    def eof? = __open.then { !__fill(1) }
    alias eof eof?

    def lineno=(number)
      __open
      @lineno = Zlib.__integer(number)
    end

    # What was read from the IO past the end of the member, once that has been reached.
    def unused
      return unless __open.finished? && __buffered == 0

      __check_footer
      @raw.dup unless @raw.empty?
    end

    def rewind
      __open.reset
      @io.seek(-@consumed, IO::SEEK_CUR)
      __read_header
      0
    end

    def read(length = nil, buffer = nil)
      buffer &&= Zlib.__string(buffer)
      length &&= __length(length)
      length == 0 ? __open : __at_end?
      if length.nil?
        __fill(Float::INFINITY)
        text = __as_text(__shift(__buffered))
      elsif length == 0 || __fill(length) || __buffered > 0
        text = __shift(length)
      end
      buffer&.replace(text || "")
      text && (buffer || text)
    end

    def readpartial(length, buffer = nil)
      length = __length(length)
      raise EOFError, "end of file reached" if length > 0 && __at_end?

      read([length, __buffered].min, buffer)
    end

    def getbyte = read(1)&.getbyte(0)
    def readbyte = getbyte || raise(EOFError, "end of file reached")
    def readchar = getc || raise(EOFError, "end of file reached")
    def getc = __at_end? ? nil : __as_text(__shift(__end_of_character(1)))

    def each_byte
      return enum_for(:each_byte) unless block_given?

      yield getbyte until __at_end?
    end

    def each_char
      return enum_for(:each_char) unless block_given?

      yield getc until __at_end?
    end

    def ungetbyte(byte) = __unshift(byte.is_a?(String) ? byte.byteslice(0, 1) : (Zlib.__integer(byte) & 0xFF).chr)

    def ungetc(char)
      return ungetbyte(char) if char.is_a?(Integer)

      text = Zlib.__string(char)
      __unshift(@internal ? text.encode(@external) : text)
    end

    def gets(*arguments, chomp: false)
      separator, limit = __line_rule(*arguments)
      return __as_text(String.new) if limit == 0

      line = separator&.empty? ? __paragraph(limit, chomp) : __line(separator, limit, chomp)
      @lineno += 1 if line
      line && __as_text(line)
    end

    def readline(*arguments, **options) = gets(*arguments, **options) || raise(EOFError, "end of file reached")
    def readlines(*arguments, **options) = each(*arguments, **options).to_a

    def each(*arguments, **options)
      return enum_for(:each, *arguments, **options) unless block_given?
      raise ArgumentError, "invalid limit: 0 for each_line" if __line_rule(*arguments).last == 0

      while (line = gets(*arguments, **options))
        yield line
      end
      self
    end
    alias each_line each

    def __length(length) = Zlib.__integer(length).tap { raise ArgumentError, "negative length #{it} given" if it < 0 }
    def __as_text(bytes) = @internal ? bytes.encode(@internal, @external, **@conversion) : bytes.force_encoding(@external)
    def __buffered = @plain.bytesize - @start

    # As in Ruby, the footer is checked by the first read that finds nothing left, or else by `close`.
    def __at_end? = eof?.tap { __check_footer if it }

    def __line_rule(first = $/, limit = (is_alone = true; nil))
      separator = first.nil? ? nil : String.try_convert(first)
      separator, limit = $/, first if is_alone && !first.nil? && !separator
      limit &&= Zlib.__integer(limit)
      [separator&.b, (limit if limit && limit >= 0)]
    end

    def __line(separator, limit, chomp)
      return if __at_end?

      searched = 0
      until (found = separator && @plain.byteindex(separator, @start + searched)) || (limit && __buffered >= limit)
        searched = [__buffered - separator.bytesize + 1, 0].max if separator
        break unless __fill(__buffered + 1)
      end
      length = found ? found - @start + separator.bytesize : __buffered
      return __shift(__end_of_character(limit)) if limit && limit < length

      line = __shift(length)
      chomp && found ? line.chomp(separator) : line
    end

    def __paragraph(limit, chomp)
      skip_newlines = -> { @start += 1 while __fill(1) && @plain.getbyte(@start) == 10 }
      skip_newlines.call
      __line("\n\n", limit, chomp).tap { skip_newlines.call }
    end

    # The least length from `length` on that does not end within a character.
    def __end_of_character(length)
      __fill(length + 3)
      whole = (length..length + 3).find { @plain.byteslice(@start, it).force_encoding(@external)[-1].valid_encoding? }
      whole || length
    end

    def __shift(length)
      bytes = @plain.byteslice(@start, length)
      @start += bytes.bytesize
      bytes
    end

    def __unshift(text)
      __open
      @plain, @start = text.b << @plain.byteslice(@start..), 0
      nil
    end

    # Decompresses until `length` bytes are at hand, and returns whether there are so many.
    def __fill(length)
      while __buffered < length
        piece = @stream.__next_piece { __take_raw || raise(GzipFile::Error, "unexpected end of file") }
        return false unless piece

        @crc = Zlib.__crc32(piece, @crc)
        @plain, @start = @plain.byteslice(@start..), 0 if @start > 0
        @plain << piece
      end
      true
    end

    def __read_io
      bytes = @io.respond_to?(:readpartial) ? @io.readpartial(READ_SIZE) : @io.read(READ_SIZE)
      return if bytes.nil? || Zlib.__string(bytes).empty?

      @consumed += bytes.bytesize
      bytes.b
    rescue EOFError
      nil
    end

    def __take_raw = @raw.empty? ? __read_io : @raw.tap { @raw = String.new }

    # The next `length` bytes of the IO as they are, or nil if it ends first.
    def __raw_bytes(length)
      @raw << (__read_io or return nil) while @raw.bytesize < length
      @raw.slice!(0, length)
    end

    def __header_bytes(length) = __raw_bytes(length) || raise(GzipFile::Error, "unexpected end of file")
    def __not_gzip(input) = GzipFile::Error.new("not in gzip format").__with_input(input.empty? ? nil : input)

    def __header_text
      text = String.new
      text << __header_bytes(@raw.index("\0")&.succ || [@raw.bytesize, 1].max) until text.end_with?("\0")
      text.chop
    end

    def __read_header
      @raw, @plain, @has_footer = String.new, String.new, false
      @start = @consumed = @lineno = @crc = 0
      header = __raw_bytes(10) or raise __not_gzip(@raw)
      magic, method, flags, @mtime, effort, @os_code = header.unpack("a2CCVCC")
      raise __not_gzip(header + @raw) unless magic == MAGIC
      raise GzipFile::Error, "unsupported compression method #{method}" unless method == DEFLATED
      raise GzipFile::Error, format("unknown flags 0x%02x", flags) if flags >= 2 * HAS_COMMENT

      @level = { FASTEST => BEST_SPEED, SMALLEST => BEST_COMPRESSION }.fetch(effort, 6)
      __header_bytes(__header_bytes(2).unpack1("v")) if flags.anybits?(HAS_EXTRA)
      @name = __header_text if flags.anybits?(HAS_NAME)
      @comment = __header_text if flags.anybits?(HAS_COMMENT)
      __header_bytes(2) if flags.anybits?(HAS_HEADER_CRC)
    end

    def __check_footer
      return if @has_footer

      @has_footer = true
      @raw = @stream.flush_next_in << @raw
      crc, length = (__raw_bytes(8) or raise NoFooter.new("footer is not found").__with_input(@raw)).unpack("VV")
      raise CRCError, "invalid compressed data -- crc error" unless crc == @crc
      raise LengthError, "invalid compressed data -- length error" unless length == @stream.total_out & 0xFFFF_FFFF
    end

    def __end = (__check_footer if @stream.finished? && __buffered == 0)

    __conceal
  end
end
