# frozen_string_literal: true

require "openssl/native"

module OpenSSL
  # IO's ways to read and write, for a class that has `sysread`, `syswrite`, their `_nonblock` forms and `sysclose`.
  module Buffering
    include Enumerable

    BLOCK_SIZE = 16_384

    # Whether a write is sent at once.
    attr_accessor :sync

    def initialize(*)
      super()
      @unread = "".b
      @unwritten = "".b
      @sync = !@io.respond_to?(:sync) || @io.sync
    end

    def read(length = nil, buffer = nil)
      raise ArgumentError, "negative length #{length} given" if length&.negative?

      nil while (length.nil? || @unread.bytesize < length) && read_more
      fill(buffer, (take(length || @unread.bytesize) unless length&.positive? && @unread.empty?))
    end

    def readpartial(length, buffer = nil) = @unread.empty? ? sysread(length, buffer) : fill(buffer, take(length))

    def read_nonblock(length, buffer = nil, exception: true)
      @unread.empty? ? sysread_nonblock(length, buffer, exception:) : fill(buffer, take(length))
    end

    def gets(separator = $/, limit = nil, chomp: false)
      separator, limit = $/, separator if separator.is_a?(Integer)
      limit = nil if limit&.negative?
      separator = separator.b if separator.is_a?(String)
      length = line_length(separator, limit)
      return if @unread.empty? && limit != 0

      line = take([length, limit].compact.min)
      chomp && separator.is_a?(String) ? line.chomp(separator) : line
    end

    def each(*arguments, **options)
      return to_enum(:each, *arguments, **options) unless block_given?

      while (line = gets(*arguments, **options))
        yield line
      end
    end
    alias each_line each

    def each_byte
      return to_enum(:each_byte) unless block_given?

      yield getbyte until eof?
    end

    def readlines(...) = each(...).to_a
    def readline(...) = gets(...) || end_of_file
    def getc = read(1)
    def getbyte = read(1)&.ord
    def readchar = getc || end_of_file
    def readbyte = getbyte || end_of_file
    def ungetc(character) = @unread.prepend(character.is_a?(Integer) ? character.chr.b : character.b).then { nil }
    def eof? = @unread.empty? && !read_more
    alias eof eof?

    def write(*texts)
      written = texts.sum { it.to_s.b.tap { |bytes| @unwritten << bytes }.bytesize }
      flush if sync || @unwritten.bytesize >= BLOCK_SIZE
      written
    end

    def write_nonblock(text, exception: true)
      flush
      syswrite_nonblock(text, exception:)
    end

    def <<(text) = tap { write(text) }
    def print(*texts) = write(*texts).then { nil }
    def printf(pattern, *arguments) = print(format(pattern, *arguments))
    def puts(*lines) = print(*(lines.empty? ? [""] : lines.flatten).map { it.to_s.end_with?("\n") ? it : "#{it}\n" })

    def flush
      rest = @unwritten
      @unwritten = "".b
      rest = rest.byteslice(syswrite(rest)..) until rest.empty?
      self
    end

    def close
      flush
      nil
    rescue IOError, SystemCallError, OpenSSLError
      nil
    ensure
      sysclose
    end

    private

    def end_of_file = raise(EOFError, "end of file reached")
    def take(length) = @unread.byteslice(0, length).tap { @unread = @unread.byteslice(it.bytesize..) }

    # Puts `bytes` in the caller's buffer, if there is one, which keeps its encoding.
    def fill(buffer, bytes)
      buffer&.replace((bytes || "").dup.force_encoding(buffer.encoding))
      bytes && (buffer || bytes)
    end

    def read_more
      @unread << sysread(BLOCK_SIZE)
    rescue EOFError
      false
    end

    # Reads until there is a whole line, or `limit` bytes, or no more.
    def line_length(separator, limit)
      searched = 0
      loop do
        start = separator && @unread.index(separator, searched)
        return separator.is_a?(Regexp) ? Regexp.last_match.end(0) : start + separator.bytesize if start

        searched = [@unread.bytesize - separator.bytesize, 0].max if separator.is_a?(String)
        return @unread.bytesize if (limit && @unread.bytesize >= limit) || !read_more
      end
    end
  end
end
