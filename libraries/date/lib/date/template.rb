# frozen_string_literal: true

require "strscan"

class Date
  # Reads text by a format, for Date._strptime.
  class Template
    SHORTHANDS = {
      "c" => "%a %b %e %H:%M:%S %Y", "D" => "%m/%d/%y", "x" => "%m/%d/%y", "F" => "%Y-%m-%d", "v" => "%e-%b-%Y",
      "T" => "%H:%M:%S", "X" => "%H:%M:%S", "R" => "%H:%M", "r" => "%I:%M:%S %p", "+" => "%a %b %e %H:%M:%S %Z %Y",
      "n" => " ", "t" => " "
    }.freeze

    two = /\d\d?/
    padded = / \d|\d\d?/
    # The field of each directive that is a small number, its digits and its range.
    NUMBERS = {
      "d" => [:mday, padded, 1..31], "e" => [:mday, padded, 1..31], "H" => [:hour, padded, 0..24],
      "k" => [:hour, padded, 0..24], "I" => [:hour, padded, 1..12], "l" => [:hour, padded, 1..12],
      "j" => [:yday, /\d{1,3}/, 1..366], "M" => [:min, two, 0..59], "m" => [:mon, two, 1..12],
      "S" => [:sec, two, 0..60], "U" => [:wnum0, padded, 0..53], "W" => [:wnum1, padded, 0..53],
      "V" => [:cweek, two, 1..53], "u" => [:cwday, /\d/, 1..7], "w" => [:wday, /\d/, 0..6],
      "y" => [:year, two, 0..99], "g" => [:cwyear, two, 0..99]
    }.freeze

    WEEKDAY = /#{DAYNAMES.join("|")}|#{Text::WEEKDAY}/i
    MONTH = /#{MONTHNAMES.compact.join("|")}|#{Text::MONTH}/i
    TOKEN = /%[-0^#_]?(?:E(?=[cCxXyY])|O(?=[deHImMSuUVwWy])|:{1,3}(?=z))?(.)|(.)/m
    STARTS_WITH_NUMBER = /\A(?:\d|%[EO]?[CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy])/

    def initialize(text)
      @scanner = StringScanner.new(text)
      @found = {}
      @century = @half_day = nil
    end

    # The fields, or nil if the text does not fit.
    def fields(format)
      return unless follow(format)

      %i[year cwyear].each { |name| @found[name] += @century * 100 if @found[name] } if @century
      @found[:hour] = (@found[:hour] % 12) + @half_day if @half_day && @found[:hour]
      @found[:leftover] = @scanner.rest unless @scanner.eos?
      @found
    end

    private

    def follow(format)
      tokens = StringScanner.new(format)
      while tokens.skip(TOKEN)
        fits = tokens[1] ? directive(tokens[1], tokens) : literal(tokens[2])
        return false unless fits
      end
      true
    end

    def literal(text) = @scanner.skip(text.match?(/\s/) ? /\s*/ : text)

    def directive(letter, tokens)
      return follow(SHORTHANDS[letter]) if SHORTHANDS.key?(letter)
      return number(letter) if NUMBERS.key?(letter)

      case letter
      when "A", "a" then read(:wday, WEEKDAY) { |name| Text.weekday(name) }
      when "B", "b", "h" then read(:mon, MONTH) { |name| Text.month(name) }
      when "Y", "G" then read(letter == "Y" ? :year : :cwyear, digits(4, tokens), &:to_i)
      when "C" then @century = @scanner.scan(digits(2, tokens))&.to_i
      when "L", "N" then read(:sec_fraction, digits(letter == "L" ? 3 : 9, tokens)) { Text.fraction(_1.delete("+")) }
      when "P", "p" then @half_day = @scanner.scan(/[ap](?:m|\.m\.)/i)&.then { _1.start_with?("a", "A") ? 0 : 12 }
      when "s" then read(:seconds, /-?\d+/, &:to_i)
      when "Q" then read(:seconds, /-?\d+/) { |milliseconds| Rational(milliseconds.to_i, 1000) }
      when "Z", "z" then read(:zone, Text::ZONE, &:itself)&.tap { |zone| @found[:offset] = Zones.offset(zone) }
      else literal(letter == "%" ? "%" : "%#{letter}")
      end
    end

    # A field of any length has its usual one when another number follows it at once.
    def digits(usual, tokens) = tokens.match?(STARTS_WITH_NUMBER) ? /[-+]?\d{1,#{usual}}/ : /[-+]?\d+/

    def read(name, pattern)
      text = @scanner.scan(pattern)
      text && (@found[name] = yield text)
    end

    def number(letter)
      name, pattern, range = NUMBERS[letter]
      value = read(name, pattern, &:to_i)
      @century ||= value >= 69 ? 19 : 20 if value && %w[y g].include?(letter)
      range.cover?(value)
    end
  end
end
