# What a parse gives beside its tree.
module Prism
  class Comment
    attr_reader :location

    def initialize(location)
      @location = location
    end

    def slice = location.slice
    def deconstruct_keys(_keys) = { location: }
    def inspect = "#<#{self.class} @location=#{location.inspect}>"
  end

  class InlineComment < Comment
    def trailing? = !location.start_line_slice.b.strip.empty?
  end

  class EmbDocComment < Comment
    def trailing? = false
  end

  class MagicComment
    attr_reader :key_loc, :value_loc

    def initialize(key_loc, value_loc)
      @key_loc = key_loc
      @value_loc = value_loc
    end

    def key = key_loc.slice
    def value = value_loc.slice
    def deconstruct_keys(_keys) = { key_loc:, value_loc: }
    def inspect = "#<Prism::MagicComment @key=#{key.inspect} @value=#{value.inspect}>"
  end

  module Diagnostic
    attr_reader :type, :message, :location, :level

    def initialize(type, message, location, level)
      @type = type
      @message = message
      @location = location
      @level = level
    end

    def deconstruct_keys(_keys) = { type:, message:, location:, level: }

    def inspect
      "#<#{self.class} #{deconstruct_keys(nil).map { |name, value| "@#{name}=#{value.inspect}" }.join(" ")}>"
    end
  end
  private_constant :Diagnostic

  class ParseError
    include Diagnostic
  end

  class ParseWarning
    include Diagnostic
  end

  class Token
    attr_reader :type, :value, :location

    def initialize(_source, type, value, location)
      @type = type
      @value = value
      @location = location
    end

    def ==(other) = other.is_a?(Token) && type == other.type && value == other.value
    def deconstruct_keys(_keys) = { type:, value:, location: }

    def deep_freeze
      value.freeze
      location.freeze
      freeze
    end

    def pretty_print(printer)
      printer.text(type.name)
      location.pretty_print(printer)
      printer.text("(#{value.inspect})")
    end
  end

  class Result
    attr_reader :comments, :magic_comments, :data_loc, :errors, :warnings, :source

    def initialize(comments, magic_comments, data_loc, errors, warnings, source)
      @comments = comments
      @magic_comments = magic_comments
      @data_loc = data_loc
      @errors = errors
      @warnings = warnings
      @source = source
    end

    def success? = errors.empty?
    def failure? = !success?
    def encoding = source.encoding
    def code_units_cache(encoding) = source.code_units_cache(encoding)
    def deconstruct_keys(_keys) = { comments:, magic_comments:, data_loc:, errors:, warnings: }
  end

  module Valued
    attr_reader :value

    def initialize(value, ...)
      @value = value
      super(...)
    end

    def deconstruct_keys(keys) = super.merge(value:)
  end
  private_constant :Valued

  class ParseResult < Result
    include Valued

    def attach_comments!
      require "prism/attachment"
      Attachment.attach(value, comments)
    end

    %i[mark_newlines! errors_format].each do |name|
      define_method(name) { raise NotImplementedError, "Prism::ParseResult##{name} is not built" }
    end
  end

  class LexResult < Result
    include Valued
  end

  class ParseLexResult < Result
    include Valued
  end
end
