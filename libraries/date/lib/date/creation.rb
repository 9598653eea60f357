# frozen_string_literal: true

class Date
  # Checks of the arguments that dates are made from.
  module Arguments
    module_function

    def numeric(value, name) = value.is_a?(Numeric) ? value : raise(TypeError, "invalid #{name} (not numeric)")
    def whole(value, name) = value.is_a?(Integer) ? value : numeric(value, name).to_i
    def valid(number) = number || raise(Error, "invalid date")

    def integer(value)
      raise TypeError, "no implicit conversion from nil to integer" if value.nil?

      Integer.try_convert(value) || raise(TypeError, "no implicit conversion of #{value.class} into Integer")
    end

    # A Float is taken to the nearest nanosecond, and any other `count` exactly.
    def nanoseconds(count, unit)
      return count * unit if Integer === count

      exact = count.to_r * unit
      count.is_a?(Float) || exact.denominator == 1 ? exact.round : exact
    end

    def civil(year, month, day, start)
      valid(DayCount.from_civil(whole(year, "year"), whole(month, "month"), numeric(day, "day").floor, start))
    end

    def ordinal(year, day, start) = valid(DayCount.from_ordinal(whole(year, "year"), numeric(day, "yday").floor, start))

    def commercial(year, week, day, start)
      valid(DayCount.from_commercial(whole(year, "year"), whole(week, "cweek"), numeric(day, "cwday").floor, start))
    end
  end
  private_constant :Arguments

  def initialize(year = -4712, month = 1, day = 1, start = ITALY)
    start = DayCount.reform(start)
    __place(Arguments.civil(year, month, day, start), 0, 0, start)
  end

  class << self
    def civil(year = -4712, month = 1, day = 1, start = ITALY)
      start = DayCount.reform(start)
      __build(Arguments.civil(year, month, day, start), 0, 0, start)
    end

    def jd(number = 0, start = ITALY)
      __on_day(Arguments.numeric(number, "jd").floor, number, DayCount.reform(start))
    end

    def ordinal(year = -4712, day = 1, start = ITALY)
      start = DayCount.reform(start)
      __on_day(Arguments.ordinal(year, day, start), day, start)
    end

    def commercial(year = -4712, week = 1, day = 1, start = ITALY)
      start = DayCount.reform(start)
      __on_day(Arguments.commercial(year, week, day, start), day, start)
    end

    def today(start = ITALY)
      now = Time.__now
      __build(DayCount.day_number(now.year, now.month, now.day, GREGORIAN), 0, 0, DayCount.reform(start))
    end

    def valid_civil?(year, month, day, start = ITALY)
      return false unless year.respond_to?(:to_int) && month.respond_to?(:to_int) && day.respond_to?(:to_int)

      !DayCount.from_civil(year.to_int, month.to_int, day.to_int, DayCount.reform(start)).nil?
    end
    alias valid_date? valid_civil?

    def valid_ordinal?(year, day, start = ITALY) = __exists?(:from_ordinal, [year, day], start)
    def valid_commercial?(year, week, day, start = ITALY) = __exists?(:from_commercial, [year, week, day], start)
    def valid_jd?(number, _start = ITALY) = number.respond_to?(:to_int)

    def julian_leap?(year) = (Arguments.whole(year, "year") % 4).zero?
    def gregorian_leap?(year) = (Arguments.whole(year, "year") % 4).zero? && (!(year % 100).zero? || (year % 400).zero?)
    alias leap? gregorian_leap?

    def _load(dumped) = allocate.marshal_load(Marshal.load(dumped))

    def __build(number, clock, offset, start) = allocate.__place(number, clock, offset, start)

    # Keeps the fraction of the argument that gave the `day`.
    def __on_day(number, day, start) = __build(number, Arguments.nanoseconds(day % 1, DAY), 0, start)

    def __exists?(conversion, fields, start)
      return false unless fields.all? { |field| field.respond_to?(:to_int) }

      !DayCount.public_send(conversion, *fields.map(&:to_int), DayCount.reform(start)).nil?
    end
  end
end
