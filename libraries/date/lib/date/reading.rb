# frozen_string_literal: true

# Reading a date takes two steps: text to a Hash of the fields that it has, and those to a date.
class Date
  # What the readers share.
  module Text
    MONTH = ABBR_MONTHNAMES.compact.join("|").freeze
    WEEKDAY = ABBR_DAYNAMES.join("|").freeze
    ZONE = /
      (?:gmt|utc?)?[-+]\d+(?:[,.:]\d+(?::\d+)?)? | [a-z.\s]{1,40}(?:standard|daylight)\s+time\b | [a-z]+(?:\s+dst)?\b
    /ix

    module_function

    # Long text is refused, since the patterns that read it may take more than linear time.
    def checked(text, limit)
      string = String === text ? text : String.try_convert(text) or
        raise TypeError, "no implicit conversion of #{text.nil? ? "nil" : text.class} into String"
      raise ArgumentError, "string length (#{string.bytesize}) exceeds the limit #{limit}" if limit&.<(string.bytesize)
      return string if string.ascii_only?
      raise ArgumentError, "invalid string (not ASCII compatible)" unless string.encoding.ascii_compatible?

      string
    end

    def month(name) = ABBR_MONTHNAMES.index(name[0, 3].capitalize)
    def weekday(name) = ABBR_DAYNAMES.index(name[0, 3].capitalize)
    def fraction(digits) = Rational(digits.to_i, 10**digits.size)
    def full_year(year, pivot = 69) = year + (year >= pivot ? 1900 : 2000)
    def era_year(letter, year) = ERAS.assoc(letter.upcase).last + year
  end

  # Each reader is loaded only if a program uses it.
  autoload :Fields, "date/fields"
  autoload :Guess, "date/guess"
  autoload :Standards, "date/standards"
  private_constant :Text, :Fields, :Guess, :Standards

  class << self
    def _parse(text, complete = true, limit: 128)
      text = Text.checked(text, limit)
      Native.timestamp(text, false) || Guess.new(text).fields(complete)
    end

    def parse(text = "-4712-01-01", complete = true, start = ITALY, limit: 128)
      __from_fields(_parse(text, complete, limit: limit), start)
    end

    def _strptime(text, format = "%F") = Native.strptime(Text.checked(text, nil), Text.checked(format, nil))
    def strptime(text = "-4712-01-01", format = "%F", start = ITALY) = __from_fields(_strptime(text, format), start)

    %i[iso8601 rfc3339 xmlschema rfc2822 httpdate jisx0301].each do |standard|
      define_method(:"_#{standard}") do |text, limit: 128|
        text.nil? ? {} : Standards.read(standard, Text.checked(text, limit))
      end

      define_method(standard) do |text = (is_omitted = true), start = ITALY, limit: 128|
        __from_fields(is_omitted ? { jd: 0 } : public_send(:"_#{standard}", text, limit: limit), start)
      end
    end

    alias _rfc822 _rfc2822
    alias rfc822 rfc2822

    def __from_fields(found, start)
      start = DayCount.reform(start)
      __build(Fields.new(found, start).day_number, 0, 0, start)
    end
  end

  class << DateTime
    alias __jd jd

    def _strptime(text, format = "%FT%T%z") = super
    def strptime(text = "-4712-01-01T00:00:00+00:00", format = "%FT%T%z", start = ITALY) = super

    def __from_fields(found, start)
      fields = Fields.new(found, DayCount.reform(start))
      __jd(fields.day_number(or_today: true), *fields.clock, Rational(found[:offset] || 0, 86_400), start)
    end
  end
end
