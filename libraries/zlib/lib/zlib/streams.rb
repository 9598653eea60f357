# frozen_string_literal: true

module Zlib
  # What compressing and decompressing share: input that waits, and output that has not been taken.
  class ZStream
    PIECE = 16_384
    private_constant :PIECE

    def avail_in = __open.then { @input.bytesize - @offset }
    def avail_out = __open.then { @room }
    def total_in = __open.then { @total_in }
    def total_out = __open.then { @total_out }
    def adler = __open.then { @checksum }
    def data_type = __open.then { UNKNOWN }
    def finished? = __open.then { @is_finished }
    alias stream_end? finished?
    def closed? = @codec.nil?
    alias ended? closed?

    def avail_out=(size)
      __open
      @room = Zlib.__integer(size)
    end

    def close
      __open.release
      @codec = nil
    end
    alias end close

    def reset
      __open
      __start
      nil
    end

    def finish(&block)
      __run("", FINISH, &block)
      __take(&block)
    end

    def flush_next_in
      __open
      rest = @input.byteslice(@offset..)
      @input, @offset = String.new, 0
      rest
    end

    def flush_next_out(&block) = __open.then { __take(&block) }

    def initialize_copy(_original) = raise(NotImplementedError, "a stream of zlib's cannot be copied")

    def __open = @codec || raise(Error, "stream is not ready")

    def __start
      @codec&.release
      @codec = Codec.new
      @input, @offset, @output = String.new, 0, String.new
      @total_in = @total_out = @room = 0
      @is_finished = false
      @checksum = @bits.between?(16, 31) ? 0 : 1
      return if __start_codec

      @codec = nil
      raise StreamError, "stream error"
    end

    # Works through `text` after any input that waits. A block gets each whole piece of output as it is made.
    def __run(text, flush, &block)
      __open
      __add_input(text)
      until @is_finished
        yield __take_all if block && @output.bytesize >= PIECE
        break unless __advance(block ? PIECE - @output.bytesize : PIECE, flush)
      end
      raise BufError, "buffer error" if flush == FINISH && !@is_finished
    end

    def __add_input(text)
      return if text.empty?

      @input = @offset == @input.bytesize ? text.b : @input.byteslice(@offset..) << text.b
      @offset = 0
    end

    # Makes up to `room` bytes of output, and returns whether there may be more.
    def __advance(room, flush)
      before = @output.bytesize
      read, outcome, detail = __open.run(@input, @offset, @output, room, flush)
      written = @output.bytesize - before
      __add_to_checksum(read, before) if @bits >= 0
      @offset += read
      @total_in += read
      @total_out += written
      case outcome
      when :ok then written == room || @offset < @input.bytesize
      when :stuck then false
      when :end then !(@is_finished = true)
      when :dictionary then __find_dictionary(detail)
      else raise Zlib.const_get(outcome), detail
      end
    end

    def __add_plain(text) = @checksum = @bits.between?(16, 31) ? Zlib.__crc32(text, @checksum) : Zlib.__adler32(text, @checksum)

    def __take_all = @output.tap { @output = String.new }

    # The output so far. A block gets it instead once the stream has ended, and nothing before that.
    def __take
      return __take_all unless block_given?

      yield __take_all if @is_finished
      nil
    end

    def __use_dictionary(text)
      failure = __open.use_dictionary(text)
      raise Zlib.const_get(failure), failure == "DataError" ? "data error" : "stream error" if failure
    end

    __conceal
  end

  class Deflate < ZStream
    def self.deflate(text, level = nil, &block)
      stream = new(level)
      stream.deflate(Zlib.__string(text), FINISH, &block)
    ensure
      stream&.close
    end

    def initialize(level = nil, window_bits = nil, memory_level = nil, strategy = nil)
      super()
      @level, @bits = Zlib.__integer(level, DEFAULT_COMPRESSION), Zlib.__integer(window_bits, MAX_WBITS)
      @memory_level, @strategy = Zlib.__integer(memory_level, DEF_MEM_LEVEL), Zlib.__integer(strategy, DEFAULT_STRATEGY)
      __start
    end

    def deflate(text, flush = nil, &block)
      __deflate(text, Zlib.__integer(flush, NO_FLUSH), &block)
      __take(&block)
    end

    def <<(text)
      __deflate(text, NO_FLUSH)
      self
    end

    def flush(flush = nil, &block) = deflate("", Zlib.__integer(flush, SYNC_FLUSH), &block)

    def params(level, strategy)
      level, strategy = Zlib.__integer(level, DEFAULT_COMPRESSION), Zlib.__integer(strategy, DEFAULT_STRATEGY)
      raise StreamError, "stream error" unless strategy.between?(DEFAULT_STRATEGY, FIXED)

      # The strategy of a stream that has begun is the default from here on. That changes only how small it comes out.
      __run("", END_BLOCK) if total_in > 0
      raise StreamError, "stream error" unless __open.use_level(level)

      @level, @strategy = level, strategy
      nil
    end

    def set_dictionary(dictionary)
      text = Zlib.__string(dictionary)
      __use_dictionary(text)
      dictionary
    end

    END_BLOCK = 5
    private_constant :END_BLOCK

    def __start_codec = @codec.start_deflating(@level, @bits, @memory_level, @strategy)
    def __add_to_checksum(read, _) = __add_plain(@input.byteslice(@offset, read))

    def __deflate(text, flush, &block)
      return __run("", FINISH, &block) if text.nil?

      text = Zlib.__string(text)
      raise StreamError, "stream error" if finished? && (flush != FINISH || !text.empty?) && !(text.empty? && flush == NO_FLUSH)

      __run(text, flush, &block)
    end

    __conceal
  end

  class Inflate < ZStream
    def self.inflate(bytes, &block)
      stream = new
      stream.__run(Zlib.__string(bytes), FINISH, &block)
      stream.__take(&block)
    ensure
      stream&.close
    end

    def initialize(window_bits = nil)
      super()
      @bits, @dictionaries = Zlib.__integer(window_bits, MAX_WBITS), {}
      __start
    end

    # What follows the end of the stream passes through as it is, and comes out of `finish`.
    def inflate(bytes, buffer: nil, &block)
      raise TypeError, "buffer keyword must be a string" unless buffer.nil? || buffer.is_a?(String)

      if finished?
        output = bytes.nil? ? __take_all : String.new
        @output << Zlib.__string(bytes).b if bytes
      else
        __inflate(bytes, &block)
        output = __take(&block)
        @output << flush_next_in if @is_finished
      end
      buffer && output ? buffer.replace(output) : output
    end

    def <<(bytes)
      __inflate(bytes)
      @output << flush_next_in if @is_finished
      self
    end

    def add_dictionary(dictionary)
      @dictionaries[Zlib.adler32(dictionary)] = Zlib.__string(dictionary).b
      nil
    end

    def set_dictionary(dictionary)
      __use_dictionary(Zlib.__string(dictionary))
      @checksum = 1
      __run("", SYNC_FLUSH)
      dictionary
    end

    def sync(_bytes) = raise(NotImplementedError, "Zlib::Inflate#sync is not built")
    def sync_point? = raise(NotImplementedError, "Zlib::Inflate#sync_point? is not built")

    def __start_codec = @codec.start_inflating(@bits)
    def __add_to_checksum(_, start) = __add_plain(@output.byteslice(start..))
    def __inflate(bytes, &block) = bytes.nil? ? __run("", FINISH, &block) : __run(Zlib.__string(bytes), SYNC_FLUSH, &block)

    def __find_dictionary(checksum)
      dictionary = @dictionaries.fetch(checksum) do
        @checksum = checksum
        raise NeedDict, "need dictionary"
      end
      __use_dictionary(dictionary)
      true
    end

    # Gives the output of one step, with more input from the block if it needs that. At the end it gives nil.
    def __next_piece
      until @is_finished || !@output.empty?
        next if __advance(PIECE, SYNC_FLUSH) || @is_finished || !@output.empty?

        __add_input(yield)
      end
      __take_all unless @output.empty?
    end

    __conceal
  end
end
