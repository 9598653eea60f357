# frozen_string_literal: true

module Psych
  # Says what a plain scalar means, by YAML 1.1's types as Ruby reads them.
  class ScalarScanner
    WORDS = {
      "" => nil, "~" => nil, "null" => nil, "yes" => true, "true" => true, "on" => true, "no" => false,
      "false" => false, "off" => false, ".inf" => Float::INFINITY, "+.inf" => Float::INFINITY,
      "-.inf" => -Float::INFINITY, ".nan" => Float::NAN
    }.freeze

    STRICT_INTEGER = /\A[-+]?(?:0b_*[01][01_]*|0_*[0-7][0-7_]*|0|[1-9][\d_]*|0x_*\h[\h_]*)\z/
    INTEGER = /\A[-+]?(?:0b[_,]*[01][01_,]*|0[_,]*[0-7][0-7_,]*|0|[1-9](?:[_,]?\d)*|0x[_,]*\h[\h_,]*)\z/
    FLOAT = /\A[-+]?(?:\d[\d_,]*\.|\.(?=\d))\d*(?:[eE][-+]\d+)?\z/
    SEXAGESIMAL = /\A[-+]?\d[\d_]*(?::[0-5]?\d){1,2}(?:\.[\d_]*)?\z/
    DATE = /\A(\d{4})-(1[012]|0\d|\d)-([12]\d|3[01]|0\d|\d)\z/
    TIME = /\A(-?\d{4,})-(\d\d?)-(\d\d?)(?:[Tt]|\s+)(\d\d?):(\d\d):(\d\d(?:\.\d*)?)(?:\s*(Z|([-+]\d\d?):?(\d\d)?))?\z/

    attr_reader :class_loader

    def initialize(class_loader, strict_integer: false, parse_symbols: true)
      @class_loader = class_loader
      @integer = strict_integer ? STRICT_INTEGER : INTEGER
      @parse_symbols = parse_symbols
    end

    def tokenize(text)
      return WORDS[text.downcase] if text.bytesize <= 5 && WORDS.key?(text.downcase(:ascii))

      case text.getbyte(0)
      when 0x30..0x39, 0x2B, 0x2D, 0x2E then numeric(text) # A digit, a sign or a point.
      when 0x3A then @parse_symbols && text.match?(/\A:.+\z/) ? symbol(text) : text
      else text
      end
    end

    def parse_int(text) = Integer(text.delete("_,"))

    # Without a zone the time is in UTC, and is then seen from the local zone.
    def parse_time(text)
      time_class = @class_loader.load("Time")
      *date, second, zone, hours, minutes = TIME.match(text)&.captures || raise(ArgumentError, "invalid time: #{text}")
      time = time_class.utc(*date.map(&:to_i), second.to_r.floor(9))
      return zone ? time : time.localtime unless hours

      offset = (hours.to_i * 3600) + (minutes.to_i * (hours.start_with?("-") ? -60 : 60))
      (time - offset).localtime(offset)
    end

    private

    def symbol(text) = @class_loader.symbolize(text[/\A:(["'])(.*)\1/, 2] || text[1..])

    def numeric(text)
      return parse_int(text) if @integer.match?(text)
      return text.delete("_,").sub(/\.(?!\d)/, "").to_f if FLOAT.match?(text)

      SEXAGESIMAL.match?(text) ? sexagesimal(text) : moment(text)
    end

    # Ruby reads the parts as hours, minutes and seconds, each with its own sign.
    def sexagesimal(text)
      parts = text.split(":").map(&(text.include?(".") ? :to_f : :to_i))
      parts.zip([3600, 60, 1]).sum { |count, seconds| count * seconds }
    end

    def moment(text)
      return parse_time(text) if TIME.match?(text)

      (match = DATE.match(text)) ? @class_loader.load("Date").civil(*match.captures.map(&:to_i), Date::GREGORIAN) : text
    rescue ArgumentError
      text
    end
  end
end
