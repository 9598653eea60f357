# frozen_string_literal: true

class Date
  # Checks of the arguments that follow the day, for a DateTime.
  module DayTime
    # The name of each field, how many of it there are, and its length in nanoseconds.
    FIELDS = [["hour", 24, 3600 * SECOND], ["minute", 60, 60 * SECOND], ["second", 60, SECOND]].freeze

    module_function

    # The arguments for `place`, given those after the `day`. The block finds the day number for a day of reform.
    def read(day, rest)
      raise ArgumentError, "wrong number of arguments (too many for a DateTime)" if rest.size > 5

      start = DayCount.reform(rest.fetch(4, ITALY))
      number = yield start
      carried, clock = nanoseconds(day, rest).divmod(DAY)
      [number + carried, clock, offset(rest.fetch(3, 0)), start]
    end

    # Only the last field may have a fraction. 24:00:00 is the end of the day.
    def nanoseconds(day, rest)
      given = [rest.size, FIELDS.size].min
      given.times { |index| Arguments.numeric(rest[index], FIELDS[index][0]) }
      last = day
      whole = 0
      given.times do |index|
        raise Error, "invalid fraction" unless last == last.floor

        last = rest[index]
        _, count, length = FIELDS[index]
        Arguments.valid(last >= -count && last.floor < (index == 0 ? count + 1 : count))
        whole += (last < 0 ? last.floor + count : last.floor) * length
      end
      Arguments.valid(whole <= DAY)
      whole + Arguments.nanoseconds(last % 1, given == 0 ? DAY : FIELDS[given - 1].last)
    end

    # The seconds in an offset that is a fraction of a day or the name of a zone.
    def offset(given)
      raise TypeError, "expected numeric" unless given.is_a?(String) || given.is_a?(Numeric)

      seconds = given.is_a?(String) ? Native.offset(given) : (given * 86_400).round
      return seconds.to_i if seconds && seconds.abs <= 86_400

      warn("invalid offset is ignored", uplevel: 3) if $VERBOSE
      0
    end
  end
  private_constant :DayTime

  # A Date with a time of day and an offset from UTC. It is opened here to see Date's private constants.
  class ::DateTime < Date
    def initialize(year = -4712, month = 1, day = 1, *rest)
      __place(*DayTime.read(day, rest) { |start| Arguments.civil(year, month, day, start) })
    end

    class << self
      undef_method :today

      def civil(year = -4712, month = 1, day = 1, *rest)
        __build(*DayTime.read(day, rest) { |start| Arguments.civil(year, month, day, start) })
      end

      def jd(number = 0, *rest) = __build(*DayTime.read(number, rest) { Arguments.numeric(number, "jd").floor })

      def ordinal(year = -4712, day = 1, *rest)
        __build(*DayTime.read(day, rest) { |start| Arguments.ordinal(year, day, start) })
      end

      def commercial(year = -4712, week = 1, day = 1, *rest)
        __build(*DayTime.read(day, rest) { |start| Arguments.commercial(year, week, day, start) })
      end

      def now(start = ITALY)
        time = Time.__now
        days, seconds = (time.to_i + time.utc_offset).divmod(86_400)
        __build(EPOCH + days, (seconds * SECOND) + time.nsec, time.utc_offset, DayCount.reform(start))
      end
    end

    public :hour, :min, :minute, :sec, :second

    def sec_fraction = Rational(@clock % SECOND, SECOND)
    alias second_fraction sec_fraction
    def offset = Rational(@offset, 86_400)
    def zone = __ascii("%Z")

    def new_offset(offset = 0)
      seconds = DayTime.offset(offset)
      self.class.allocate.__place(*(__instant + (seconds * SECOND)).divmod(DAY), seconds, @start)
    end

    def to_date = Date.allocate.__place(@jd, 0, 0, @start)
    def to_datetime = self
    def to_time = Time.at(0, __instant - (EPOCH * DAY), :nanosecond, in: @offset)

    def strftime(format = nil) = format.nil? ? __ascii("%FT%T%:z") : __formatted(format)
    def to_s = __ascii("%FT%T%:z")
    def iso8601(places = 0) = __ascii("%F#{__clock_format(places)}")
    alias xmlschema iso8601
    alias rfc3339 iso8601
    def jisx0301(places = 0) = __jisx0301 + __ascii(__clock_format(places))

    def __clock_format(places)
      places = Arguments.integer(places)
      places.positive? ? "T%T.%#{places}N%:z" : "T%T%:z"
    end

    def __pattern_keys = %i[year month day yday wday hour min sec sec_fraction zone]
  end
end
