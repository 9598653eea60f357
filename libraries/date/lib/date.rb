# frozen_string_literal: true

# A day, under the Julian calendar before the day of reform `start` and the Gregorian from it on.
#
# A Date and a DateTime are kept alike: as the local Julian day number, the nanoseconds into that day and the offset
# from UTC in seconds. The year, month and day are worked out once, so that a frozen date needs no cache.
class Date
  include Comparable

  VERSION = "3.5.1"
  ITALY = 2_299_161
  ENGLAND = 2_361_222
  JULIAN = Float::INFINITY
  GREGORIAN = -Float::INFINITY

  names = ->(words) { words.map { |word| word.encode(Encoding::US_ASCII).freeze }.freeze }
  DAYNAMES = names[%w[Sunday Monday Tuesday Wednesday Thursday Friday Saturday]]
  ABBR_DAYNAMES = names[DAYNAMES.map { |name| name[0, 3] }]
  months = %w[January February March April May June July August September October November December]
  MONTHNAMES = [nil, *names[months]].freeze
  ABBR_MONTHNAMES = [nil, *names[months.map { |name| name[0, 3] }]].freeze

  # In nanoseconds.
  SECOND = 1_000_000_000
  DAY = 86_400 * SECOND
  # The day number of 1 January 1970.
  EPOCH = 2_440_588
  private_constant :Native, :SECOND, :DAY, :EPOCH

  class Error < ArgumentError; end

  autoload :Infinity, "date/infinity"

  def jd = @jd
  def year = @year
  def month = @month
  def day = @day
  alias mon month
  alias mday day

  def mjd = @jd - 2_400_001
  def ld = @jd - 2_299_160
  def ajd = Rational(__instant, DAY) - Rational(1, 2)
  def amjd = Rational(__instant, DAY) - 2_400_001
  def day_fraction = @clock.zero? && !is_a?(DateTime) ? 0 : Rational(@clock, DAY)
  def wday = (@jd + 1) % 7
  def yday = @jd - DayCount.year_start(@year, @start) + 1
  def cwday = (@jd % 7) + 1
  def cweek = ((@jd - DayCount.first_monday(__cwyear, @start)) / 7) + 1

  def cwyear
    return @year - 1 if @jd < DayCount.first_monday(@year, @start)

    @jd < DayCount.first_monday(@year + 1, @start) ? @year : @year + 1
  end

  DAYNAMES.each_with_index { |name, number| define_method(:"#{name.downcase}?") { __wday == number } }

  def start = @start.to_f
  def julian? = @jd < @start
  def gregorian? = @jd >= @start
  def leap? = !DayCount.from_civil(@year, 2, 29, @start).nil?
  def infinite? = false

  def new_start(start = ITALY) = self.class.allocate.__place(@jd, @clock, @offset, DayCount.reform(start))
  def italy = __new_start(ITALY)
  def england = __new_start(ENGLAND)
  def julian = __new_start(JULIAN)
  def gregorian = __new_start(GREGORIAN)

  def +(other)
    return __moved(@jd + other, @clock) if other.is_a?(Integer)
    raise TypeError, "expected numeric" unless other.is_a?(Numeric) && other.to_r.is_a?(Rational)

    carried, clock = (@clock + Arguments.nanoseconds(other, DAY)).divmod(DAY)
    __moved(@jd + carried, clock)
  end

  def -(other)
    return Rational(__gap_from(other), DAY) if other.is_a?(Date)

    other.is_a?(Numeric) ? __plus(-other) : raise(TypeError, "expected numeric")
  end

  # A day that the month does not have becomes the last one before it that it does.
  def >>(other)
    year, month = ((@year * 12) + @month - 1 + other).floor.divmod(12)
    day = @day
    day -= 1 until (number = DayCount.from_civil(year, month + 1, day, @start)) || day == 1
    __moved(number || raise(Error, "invalid date"), @clock)
  end

  def <<(other) = other.is_a?(Numeric) ? __months_later(-other) : raise(TypeError, "expected numeric")
  def next_day(count = 1) = __plus(count)
  def prev_day(count = 1) = __minus(count)
  def next_month(count = 1) = __months_later(count)
  def prev_month(count = 1) = __months_earlier(count)
  def next_year(count = 1) = __months_later(count * 12)
  def prev_year(count = 1) = __months_earlier(count * 12)
  def succ = __plus(1)
  alias next succ

  def step(limit, by = 1)
    return to_enum(:step, limit, by) unless block_given?

    direction = by <=> 0
    raise ArgumentError, "comparison of #{by.class} with 0 failed" unless direction.is_a?(Integer)

    date = self
    while direction.zero? || date.__order(limit) * direction <= 0
      yield date
      date = date.__plus(by)
    end
    self
  end

  def upto(last, &block) = block ? __step(last, 1, &block) : to_enum(:upto, last)
  def downto(first, &block) = block ? __step(first, -1, &block) : to_enum(:downto, first)

  def <=>(other)
    case other
    when Date then (@jd - other.__jd).abs > 2 ? @jd <=> other.__jd : __gap_from(other) <=> 0
    when Numeric then __ajd <=> other
    else __coerced(:<=>, other)
    end
  end

  def ===(other)
    case other
    when Date then @jd == other.__jd
    when Numeric then @jd == other
    else __coerced(:==, other)
    end
  end

  def eql?(other) = other.is_a?(Date) && __spaceship(other).zero?
  def hash = [@jd + __utc_clock.div(DAY), __utc_clock % DAY].hash

  def to_date = self
  def to_datetime = DateTime.allocate.__place(@jd, 0, 0, @start)
  def to_time = Time.local(*DayCount.civil(@jd, GREGORIAN))

  def deconstruct_keys(keys)
    raise TypeError, "wrong argument type #{keys.class} (expected Array or nil)" unless keys.nil? || keys.is_a?(Array)

    (keys ? keys & __pattern_keys : __pattern_keys).to_h { |key| [key, public_send(key)] }
  end

  # As Ruby writes it: in UTC, with the day number split by a long period of both calendars.
  def marshal_dump
    number, clock = __instant.divmod(DAY)
    __copy_variables(self, [*number.divmod(DayCount::PERIOD), *clock.divmod(SECOND), @offset, @start.to_f])
  end

  def marshal_load(parts)
    raise TypeError, "expected array" unless parts.is_a?(Array)

    __copy_variables(parts, self)
    return __load_old(parts) if parts.size.between?(2, 3)
    raise TypeError, "invalid size" unless parts.size == 6

    periods, number, seconds, nanoseconds, offset, start = parts
    carried, clock = (((seconds + offset) * SECOND) + nanoseconds).divmod(DAY)
    __place((periods * DayCount::PERIOD) + number + carried, clock, offset, DayCount.reform(start))
  end

  def __copy_variables(from, to)
    from.instance_variables.each { |name| to.instance_variable_set(name, from.instance_variable_get(name)) }
    to
  end

  # As in Ruby, a script's own version of one of these changes no other method.
  {
    plus: :+, minus: :-, months_later: :>>, months_earlier: :<<, spaceship: :<=>, step: :step, new_start: :new_start,
    jd: :jd, ajd: :ajd, wday: :wday, yday: :yday, cwyear: :cwyear
  }.each { |inner, name| alias_method :"__#{inner}", name }

  def __order(other)
    __spaceship(other) or raise ArgumentError, "comparison of #{self.class} with #{other.inspect} failed"
  end

  # Nanoseconds from the start of the day with this number in UTC. It may be less than none or more than a day.
  def __utc_clock = @clock - (@offset * SECOND)

  # Nanoseconds in UTC since day number 0.
  def __instant = (@jd * DAY) + __utc_clock

  def __place(number, clock, offset, start)
    @jd = number
    @clock = clock
    @offset = offset
    @start = start
    @year, @month, @day = DayCount.civil(number, start)
    self
  end

  private

  def hour = @clock.div(3600 * SECOND)
  def min = @clock.div(60 * SECOND) % 60
  def sec = @clock.div(SECOND) % 60
  alias minute min
  alias second sec

  public

  # Ruby 1.8 wrote the astronomical day and the offset as fractions, and Ruby 1.6 only the day number.
  def __load_old(parts)
    day, offset, start = parts.size == 3 ? parts : [parts[0] - Rational(1, 2), 0, parts[1]]
    start = start ? GREGORIAN : JULIAN unless start.is_a?(Numeric)
    number, clock = Arguments.nanoseconds(day + offset + Rational(1, 2), DAY).divmod(DAY)
    __place(number, clock, (offset * 86_400).round, DayCount.reform(start))
  end

  def __gap_from(other) = ((@jd - other.__jd) * DAY) + __utc_clock - other.__utc_clock
  def __pattern_keys = %i[year month day yday wday]
  def __moved(number, clock) = self.class.allocate.__place(number, clock, @offset, @start)

  def __coerced(operator, other)
    left, right = other.coerce(self) if other.respond_to?(:coerce)
    left&.public_send(operator, right)
  end
end

require "date/day_count"
require "date/creation"
require "date/date_time"
require "date/formats"
require "date/reading"

[Date, DateTime].each do |date_class|
  date_class.__conceal
  date_class.singleton_class.__conceal
end

class Time
  def to_time = self
  def to_date = Date.civil(year, month, day, Date::GREGORIAN).new_start

  def to_datetime
    DateTime.civil(year, month, day, hour, min, sec + subsec, Rational(utc_offset, 86_400), Date::GREGORIAN).new_start
  end
end
