module Prism
  # The text that was parsed, with the offset at which each of its lines starts.
  class Source
    attr_reader :source, :start_line, :offsets

    def self.for(source, start_line = 1, offsets = [])
      (source.ascii_only? ? ASCIISource : Source).new(source, start_line, offsets)
    end

    def initialize(source, start_line = 1, offsets = [])
      @source = source
      @start_line = start_line
      @offsets = offsets
    end

    def replace_start_line(start_line) = @start_line = start_line
    def replace_offsets(offsets) = @offsets.replace(offsets)
    def encoding = source.encoding
    def lines = source.lines

    def slice(offset, length)
      source.byteslice(offset, length) || raise(RangeError, "offset #{offset} is outside the source")
    end

    def line(offset) = start_line + line_index(offset)
    def line_start(offset) = offsets[line_index(offset)]
    def line_end(offset) = offsets[line_index(offset) + 1] || source.bytesize
    def column(offset) = offset - line_start(offset)
    def character_offset(offset) = slice(0, offset).length
    def character_column(offset) = slice(line_start(offset), column(offset)).length

    def code_units_column(offset, encoding)
      code_units_offset(offset, encoding) - code_units_offset(line_start(offset), encoding)
    end

    def code_units_offset(offset, encoding)
      text = slice(0, offset).encode(encoding, invalid: :replace, undef: :replace)
      [Encoding::UTF_16LE, Encoding::UTF_16BE].include?(encoding) ? text.bytesize / 2 : text.length
    end

    def code_units_cache(encoding) = Hash.new { |cache, offset| cache[offset] = code_units_offset(offset, encoding) }

    def deep_freeze
      source.freeze
      offsets.freeze
      freeze
    end

    private

    def line_index(offset) = (offsets.bsearch_index { |start| start > offset } || offsets.size) - 1
  end

  # A source in which bytes, characters and code units are all one.
  class ASCIISource < Source
    def character_offset(offset) = offset
    def code_units_offset(offset, _encoding) = offset
  end

  # A range of the source's bytes.
  class Location
    NO_COMMENTS = [].freeze
    private_constant :NO_COMMENTS

    attr_reader :start_offset, :length

    def initialize(source, start_offset, length)
      @source = source
      @start_offset = start_offset
      @length = length
      @leading_comments = nil
      @trailing_comments = nil
    end

    def end_offset = @start_offset + @length
    def slice = @source.slice(@start_offset, @length)
    def source_lines = @source.lines
    def start_line_slice = @source.slice(@source.line_start(@start_offset), start_column)

    def slice_lines
      first = @source.line_start(@start_offset)
      @source.slice(first, @source.line_end(end_offset) - first)
    end

    %w[start end].each do |edge|
      class_eval <<~RUBY, __FILE__, __LINE__ + 1
        def #{edge}_line = @source.line(#{edge}_offset)
        def #{edge}_column = @source.column(#{edge}_offset)
        def #{edge}_character_offset = @source.character_offset(#{edge}_offset)
        def #{edge}_character_column = @source.character_column(#{edge}_offset)
        def #{edge}_code_units_offset(encoding = Encoding::UTF_16LE) =
          @source.code_units_offset(#{edge}_offset, encoding)
        def #{edge}_code_units_column(encoding = Encoding::UTF_16LE) =
          @source.code_units_column(#{edge}_offset, encoding)
        def cached_#{edge}_code_units_offset(cache) = cache[#{edge}_offset]
        def cached_#{edge}_code_units_column(cache) = cache[#{edge}_offset] - cache[@source.line_start(#{edge}_offset)]
      RUBY
    end

    def leading_comments = @leading_comments || NO_COMMENTS
    def trailing_comments = @trailing_comments || NO_COMMENTS
    def comments = leading_comments + trailing_comments
    def leading_comment(comment) = (@leading_comments ||= []) << comment
    def trailing_comment(comment) = (@trailing_comments ||= []) << comment

    def copy(source: @source, start_offset: @start_offset, length: @length) = Location.new(source, start_offset, length)
    def chop = copy(length: [@length - 1, 0].max)

    def join(other)
      raise "Incompatible sources" unless @source.equal?(other.source)
      raise "Incompatible locations" if @start_offset > other.start_offset

      copy(length: other.end_offset - @start_offset)
    end

    # Reaches on to the next `text` on its last line.
    def adjoin(text)
      distance = @source.slice(end_offset, @source.line_end(end_offset) - end_offset).byteindex(text)
      raise "Could not find #{text}" unless distance

      copy(length: @length + distance + text.bytesize)
    end

    def ==(other) = other.is_a?(Location) && @start_offset == other.start_offset && @length == other.length
    def deconstruct_keys(_keys) = { start_offset:, end_offset: }
    def inspect = "#<Prism::Location @start_offset=#{@start_offset} @length=#{@length} start_line=#{start_line}>"
    def pretty_print(printer) = printer.text("(#{start_line},#{start_column})-(#{end_line},#{end_column})")

    protected

    attr_reader :source
  end
end
