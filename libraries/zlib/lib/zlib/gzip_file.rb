# frozen_string_literal: true

module Zlib
  # What reading and writing the gzip format of RFC 1952 share.
  class GzipFile
    class Error < Zlib::Error
      # What had been read of the input, where that is not gzip.
      def input = @input
      def inspect = @input ? "#{super.chop}, input=#{@input.inspect}>" : super
      def __with_input(input) = tap { @input = input }
      __conceal
    end

    class NoFooter < Error; end
    class CRCError < Error; end
    class LengthError < Error; end

    MAGIC = "\x1F\x8B".b.freeze
    DEFLATED = 8
    HAS_HEADER_CRC, HAS_EXTRA, HAS_NAME, HAS_COMMENT = 2, 4, 8, 16
    SMALLEST, FASTEST = 2, 4
    private_constant :MAGIC, :DEFLATED, :HAS_HEADER_CRC, :HAS_EXTRA, :HAS_NAME, :HAS_COMMENT, :SMALLEST, :FASTEST

    def self.wrap(*arguments, **options)
      file = new(*arguments, **options)
      return file unless block_given?

      begin
        yield file
      ensure
        file.close unless file.closed?
      end
    end

    def self.__open_path(path, mode, *arguments, **options, &block)
      io = File.open(path, mode)
      wrap(io, *arguments, **options, &block)
    rescue StandardError
      io&.close
      raise
    end
    singleton_class.__conceal

    def to_io = __open.then { @io }
    def crc = __open.then { @crc }
    def level = __open.then { @level }
    def os_code = __open.then { @os_code }
    def mtime = __open.then { Time.at(@mtime || 0) }
    def orig_name = __open.then { @name&.dup }
    def comment = __open.then { @comment&.dup }
    def sync = __open.then { @is_synced }
    def external_encoding = __open.then { @external }
    def closed? = @stream.nil?

    def sync=(flag)
      __open
      @is_synced = flag ? true : false
    end

    # Ends the stream, and leaves its IO open.
    def finish
      stream = __open
      begin
        __end
      ensure
        stream.close
        @stream = nil
      end
      @io
    end

    def close
      io = to_io
      begin
        finish
      ensure
        io.close if io.respond_to?(:close)
      end
      io
    end

    def __open = @stream || raise(Error, "closed gzip stream")

    def __attach(io, stream, encoding: nil, external_encoding: nil, internal_encoding: nil, **conversion)
      @io, @stream, @crc, @is_synced, @conversion = io, stream, 0, false, conversion
      external, internal = encoding.is_a?(String) ? encoding.split(":") : encoding
      @external = Encoding.find(external_encoding || external || Encoding.default_external)
      @internal = (internal_encoding || internal)&.then { Encoding.find(it) }
      return unless io.respond_to?(:path)

      path = begin
        io.path
      rescue IOError
        nil
      end
      define_singleton_method(:path) { path } if path
    end

    __conceal
  end
end
