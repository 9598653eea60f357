module Prism
  # Reads what Prism has serialized: the tokens if they were asked for, a header, the tree, and a pool of names.
  #
  # A node follows its children, so reading needs a stack of nodes and no recursion.
  class Reader
    HEADER_BYTES = 9
    CHECKSUM_BYTES = 8
    # In place of a node's type: that there is no node, or the start of a method, which gives two lengths to skip it by.
    ABSENT = 0
    METHOD_MARK = 255
    METHOD_MARK_BYTES = 8
    ERROR_LEVELS = %i[syntax argument load].freeze
    WARNING_LEVELS = %i[default verbose].freeze

    attr_reader :comments, :errors

    def initialize(text, bytes, has_tokens, freezes)
      @bytes = bytes
      @position = 0
      @freezes = freezes
      @raw_tokens = raw_tokens if has_tokens
      @position += HEADER_BYTES
      read_source(text)
      read_remarks
    end

    def result(kind, value)
      parts = [value, @comments, @magic_comments, @data_loc, @errors, @warnings]
      result = kind.new(*parts, @source)
      return result unless @freezes

      @source.deep_freeze
      deep_freeze(parts)
      result.freeze
    end

    # Each token, with the lexer's state after it.
    def tokens
      with_whole_comments(@raw_tokens).filter_map do |number, start, length, state|
        type = Description::TOKENS[number - 1]
        [Token.new(@source, type, @source.slice(start, length), Location.new(@source, start, length)), state] if type
      end
    end

    def tree
      pool = take(4).unpack1("L")
      @names = pool_of_names(pool, number)
      @stack = []
      while @position < pool
        case (type = byte)
        when ABSENT then @stack << nil
        when METHOD_MARK then @position += METHOD_MARK_BYTES
        else @stack << __send__(READERS[type], number, location, number)
        end
      end
      @stack.pop
    end

    private

    def raw_tokens
      tokens = []
      until (type = number).zero?
        tokens << [type, number, number, number]
      end
      tokens
    end

    # The linked Prism makes a token of the end of a comment's line, which Ruby 4.0's leaves in the comment.
    def with_whole_comments(tokens)
      tokens.each_with_object([]) do |token, joined|
        last = joined.last
        ends_comment = last && Description::TOKENS[last[0] - 1] == :COMMENT && token[1] == last[1] + last[2] &&
                       (Description::TOKENS[token[0] - 1] in :NEWLINE | :IGNORED_NEWLINE) && !ends_line?(token[1])
        ends_comment ? last[2] += token[2] : joined << token
      end
    end

    def ends_line?(offset) = @source.line_start(offset) == offset

    def read_source(text)
      @encoding = Encoding.find(take(number))
      zigzag = number
      @position += CHECKSUM_BYTES
      text = text.dup.force_encoding(@encoding) unless text.encoding == @encoding
      @source = Source.for(text, (zigzag >> 1) ^ -(zigzag & 1), list { number })
    end

    def read_remarks
      @comments = list { (byte.zero? ? InlineComment : EmbDocComment).new(location) }
      # The comments that the parser has attached, which it was not asked to do.
      number
      @magic_comments = list { MagicComment.new(location, location) }
      @data_loc = optional_location
      @errors = list { diagnostic(ParseError, ERROR_LEVELS) }
      @warnings = list { diagnostic(ParseWarning, WARNING_LEVELS) }
      # Whether more text could mend the errors.
      byte
    end

    def diagnostic(kind, levels) = kind.new(Description::DIAGNOSTICS[number], string, location, levels[byte])

    def byte
      @position += 1
      @bytes.getbyte(@position - 1)
    end

    # Seven bits to a byte, the lowest first.
    def number
      value = shift = 0
      while (part = byte) > 127
        value |= (part & 127) << shift
        shift += 7
      end
      value | (part << shift)
    end

    def take(length)
      @position += length
      @bytes.byteslice(@position - length, length)
    end

    def list(&) = Array.new(number, &)
    def location = Location.new(@source, number, number)
    def optional_location = byte.zero? ? nil : location
    def string = take(number).force_encoding(@encoding)
    def name = @names[number]
    def float = take(8).unpack1("D")

    def integer
      is_negative = byte == 1
      words = list { number }
      value = words.one? ? words[0] : words.reverse.pack("N*").unpack1("H*").to_i(16)
      is_negative ? -value : value
    end

    # The names by their numbers, which start at 1.
    def pool_of_names(offset, count)
      names = Array.new(count) do |index|
        text = @bytes.byteslice(*@bytes.unpack("LL", offset: offset + index * 8)).force_encoding(@encoding)
        (text.valid_encoding? ? text : text.b).to_sym
      end
      names.unshift(nil)
    end

    def deep_freeze(values)
      values.each do |value|
        case value
        when Array then values.concat(value)
        when Node, Comment, MagicComment, Diagnostic, Token then values.concat(value.deconstruct_keys(nil).values)
        end
        value.freeze
      end
    end

    # A node's own bytes have its fields in order, but for the children, of which a list has only its length there.
    SCALARS = {
      location: "location", location?: "optional_location", constant: "name", constant?: "name",
      "constant[]": "list { name }", string: "string", integer: "integer", double: "float", uint8: "byte",
      uint32: "number", "node[]": "number"
    }.freeze

    readers = Description::NODES.map do |kind|
      fields = kind.serialized_fields.map.with_index { |field, index| [field, "field#{index}"] }
      scalars = fields.filter_map { |field, local| "#{local} = #{SCALARS[field.kind]}" if SCALARS.key?(field.kind) }
      children = fields.reverse.filter_map do |field, local|
        "#{local} = @stack.pop#{"(#{local})" if field.kind == :"node[]"}" if field.child?
      end
      kept = fields.filter_map { |field, local| local if field.name }
      <<~RUBY
        private def #{kind.type}(id, place, flags)
          #{[*scalars, *children].join("\n")}
          #{kind.name}.new(@source, id, place, flags, #{kept.join(", ")})
        end
      RUBY
    end
    class_eval(readers.join, __FILE__, __LINE__)
    READERS = Description::NODES.map(&:type).unshift(nil).freeze
  end
  private_constant :Reader
end
