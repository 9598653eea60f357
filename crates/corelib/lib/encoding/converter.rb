# frozen_string_literal: true

class Encoding
  # Converts a text that may come, and be taken, a piece at a time. Every conversion goes by way of UTF-8.
  class Converter
    INVALID_MASK = 0xf
    INVALID_REPLACE = 0x2
    UNDEF_MASK = 0xf0
    UNDEF_REPLACE = 0x20
    UNDEF_HEX_CHARREF = 0x30
    UNIVERSAL_NEWLINE_DECORATOR = 0x100
    CRLF_NEWLINE_DECORATOR = 0x1000
    CR_NEWLINE_DECORATOR = 0x2000
    LF_NEWLINE_DECORATOR = 0x4000
    XML_TEXT_DECORATOR = 0x8000
    XML_ATTR_CONTENT_DECORATOR = 0x10000
    PARTIAL_INPUT = 0x20000
    AFTER_OUTPUT = 0x40000
    XML_ATTR_QUOTE_DECORATOR = 0x100000

    DECORATORS = {
      "xml_text_escape" => XML_TEXT_DECORATOR, "xml_attr_content_escape" => XML_ATTR_CONTENT_DECORATOR,
      "xml_attr_quote" => XML_ATTR_QUOTE_DECORATOR, "crlf_newline" => CRLF_NEWLINE_DECORATOR,
      "cr_newline" => CR_NEWLINE_DECORATOR, "lf_newline" => LF_NEWLINE_DECORATOR,
      "universal_newline" => UNIVERSAL_NEWLINE_DECORATOR
    }.freeze
    private_constant :DECORATORS

    def self.search_convpath(...) = new(...).convpath

    def self.asciicompat_encoding(encoding)
      case Encoding.find(encoding)
      when UTF_16, UTF_16BE, UTF_16LE, UTF_32, UTF_32BE, UTF_32LE then UTF_8
      when ISO_2022_JP then STATELESS_ISO_2022_JP
      end
    rescue ArgumentError
      nil
    end

    attr_reader :source_encoding, :destination_encoding, :last_error

    def initialize(source, destination = nil, flags = nil, **options)
      source, destination, flags = read_path(source) if source.is_a?(Array) && destination.nil?
      @source_encoding, @destination_encoding = open(source, destination, flags || options)
      @unread = "".b
      @unwritten = "".b
      @result = :source_buffer_empty
    end

    def inspect = "#<#{self.class}: #{source_encoding&.name} to #{destination_encoding&.name}>"

    def ==(other)
      other.is_a?(Converter) && [convpath, replacement, flags] == [other.convpath, other.replacement, other.settings]
    end

    def convpath
      steps = [source_encoding, (UTF_8 if source_encoding), destination_encoding].compact.uniq.each_cons(2).to_a
      steps = [[source_encoding, destination_encoding]] if destination_encoding == UTF_8
      decorators = DECORATORS.select { |_, flag| flags.anybits?(flag) }.keys
      steps.insert(destination_encoding.nil? || destination_encoding.ascii_compatible? ? -1 : -2, *decorators)
    end

    def convert(source)
      raise ArgumentError, "converter already finished" if @result == :finished

      output = +""
      primitive_convert(String.new(source), output, nil, nil, PARTIAL_INPUT)
      raise @last_error if @last_error

      output
    end

    def finish
      output = +""
      primitive_convert(nil, output)
      raise @last_error if @last_error

      output
    end

    def primitive_convert(source, destination, offset = nil, size = nil, flags = nil, partial_input: false, **)
      offset, size, flags = [offset, size, flags].map { |number| number && Integer(number.to_int) }
      check_output(destination, offset, size)
      advance(source, !partial_input && (flags || 0).nobits?(PARTIAL_INPUT)) unless @outcome&.last
      output = @unwritten.slice!(0, size || @unwritten.size)
      destination.force_encoding(BINARY)[(offset || destination.bytesize)..] = output
      destination.force_encoding(destination_encoding || source&.encoding || UTF_8)
      @result, @last_error = @unwritten.empty? ? @outcome.tap { @outcome = nil } : :destination_buffer_full
      @result
    end

    def primitive_errinfo
      return [@result, nil, nil, nil, nil] unless (error = @last_error)

      is_undefined = error.is_a?(UndefinedConversionError)
      bytes, after = is_undefined ? error.error_char.b : [error.error_bytes, error.readagain_bytes]
      [@result, error.source_encoding_name, error.destination_encoding_name, bytes, after || "".b]
    end

    def insert_output(text)
      @unwritten << encode_insertion(text)
      nil
    end

    # Gives back bytes that were read to find that the ones before them were invalid.
    def putback(count = nil)
      count = @result == :invalid_byte_sequence ? [count || @unread.size, @unread.size].min : 0
      @unread.slice!(@unread.size - count, count).force_encoding(source_encoding || BINARY)
    end

    protected

    def settings = flags

    private

    def read_path(path)
      steps, decorators = path.partition { |step| step.is_a?(Array) }
      flags = decorators.sum { |name| DECORATORS.fetch(name) { raise ArgumentError, "decoration failed: #{name}" } }
      [steps.dig(0, 0) || "", steps.dig(-1, 1) || "", flags]
    end

    def check_output(destination, offset, size)
      raise TypeError, "no implicit conversion of #{destination.class} into String" unless destination.is_a?(String)
      raise ArgumentError, "negative output_byteoffset" if offset&.negative?
      raise ArgumentError, "output_byteoffset too big" if offset && offset > destination.bytesize
      raise ArgumentError, "negative output_bytesize" if size&.negative?
    end

    # Converts as much of `source` as it can and takes that from it. An error waits until the output has been taken.
    def advance(source, is_last)
      input = source ? @unread + source.b : @unread
      output, read, error = transcode(input, is_last)
      @unwritten << output
      kept = error ? (error.readagain_bytes&.size if error.is_a?(InvalidByteSequenceError)) || 0 : input.size - read
      kept = [kept, @unread.size - read].max
      @unread = input[read, kept]
      source&.replace(input[(read + kept)..].force_encoding(source.encoding))
      @outcome = [result_for(error, is_last), error]
    end

    def result_for(error, is_last)
      case error
      when nil then is_last ? :finished : :source_buffer_empty
      when InvalidByteSequenceError then error.incomplete_input? ? :incomplete_input : :invalid_byte_sequence
      when UndefinedConversionError then :undefined_conversion
      else raise error
      end
    end
  end
end
