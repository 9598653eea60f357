# frozen_string_literal: true

class Date
  # Converts between Julian day numbers and dates, given the day of reform. Years are counted from March, which puts
  # the leap day last. A `from_` method gives nil for a date that does not exist, and counts negative fields from
  # the end.
  module DayCount
    # A number of days after which both calendars and the week repeat.
    PERIOD = 213_447_717
    # The days on which a reform could have happened.
    REFORMS = (2_298_874..2_426_355).freeze
    # The day numbers of 1 March of the year 0.
    GREGORIAN_ZERO = 1_721_120
    JULIAN_ZERO = 1_721_118

    class << self
      def reform(start)
        return start if start == ITALY
        raise TypeError, "invalid start (not numeric)" unless start.is_a?(Numeric)
        return start.to_f if start.infinite?
        return start.to_i if REFORMS.cover?(start)

        warn("invalid start is ignored", uplevel: 2) if $VERBOSE
        ITALY
      end

      # [year, month, day]
      def civil(number, start)
        if number < start
          year = 0
          days = number - JULIAN_ZERO
        else
          centuries = ((4 * (number - GREGORIAN_ZERO)) + 3) / 146_097
          year = 100 * centuries
          days = number - GREGORIAN_ZERO - (146_097 * centuries / 4)
        end
        years = ((4 * days) + 3) / 1461
        days -= 1461 * years / 4
        months = ((5 * days) + 2) / 153
        [year + years + (months / 10), ((months + 2) % 12) + 1, days - (((153 * months) + 2) / 5) + 1]
      end

      # It does not check that the date exists.
      def day_number(year, month, day, start)
        year -= 1 if month <= 2
        days = (1461 * year / 4) + (((153 * ((month + 9) % 12)) + 2) / 5) + day - 1
        gregorian = GREGORIAN_ZERO + days - (year / 100) + (year / 400)
        gregorian < start ? JULIAN_ZERO + days : gregorian
      end

      def from_civil(year, month, day, start)
        month += 13 if month < 0
        return if month < 1 || month > 12

        number = day < 0 ? month_after(year, month, start) + day : day_number(year, month, day, start)
        found_year, found_month, found_day = civil(number, start)
        number if found_year == year && found_month == month && (day < 0 || found_day == day)
      end

      def from_ordinal(year, day, start)
        first = year_start(year, start)
        after = year_start(year + 1, start)
        number = day < 0 ? after + day : first + day - 1
        number if number >= first && number < after
      end

      def from_commercial(year, week, day, start)
        day += 8 if day < 0
        first = first_monday(year, start)
        after = first_monday(year + 1, start)
        number = (week < 0 ? after + (7 * week) : first + (7 * (week - 1))) + day - 1
        number if day.between?(1, 7) && number >= first && number < after
      end

      # Weeks begin on `first_weekday`, and the days before the year's first such day are its week 0.
      def from_week_number(year, week, weekday, first_weekday, start)
        first = year_start(year, start)
        number = first + ((first_weekday - first - 1) % 7) + (7 * (week - 1)) + ((weekday - first_weekday) % 7)
        number if number >= first && number < year_start(year + 1, start)
      end

      # A reform may have skipped the first of the month.
      def month_start(year, month, start)
        number = day_number(year, month, 1, start)
        number >= start && day_number(year, month, 1, GREGORIAN) < start ? start : number
      end

      def month_after(year, month, start) = month_start(year + (month / 12), (month % 12) + 1, start)
      def year_start(year, start) = month_start(year, 1, start)
      def year_length(year, start) = year_start(year + 1, start) - year_start(year, start)

      # The Monday of the first week in ISO 8601.
      def first_monday(year, start) = (year_start(year, start) + 3).then { |fourth| fourth - (fourth % 7) }
    end
  end
  private_constant :DayCount
end
