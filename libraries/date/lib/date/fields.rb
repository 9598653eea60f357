# frozen_string_literal: true

class Date
  # Finds the day that the fields of a text mean. Leading fields that it lacks are today's, and trailing ones the first.
  class Fields
    # The ways to name a day. The one that explains the most fields is taken, and of equals the earliest.
    WAYS = {
      clock: [], ordinal: %i[year yday], civil: %i[year mon mday], commercial: %i[cwyear cweek cwday],
      weekday: %i[wday], sunday_week: %i[year wnum0 wday], monday_week: %i[year wnum1 wday],
      commercial_by_wday: %i[cwyear cweek wday], sunday_week_by_cwday: %i[year wnum0 cwday],
      monday_week_by_cwday: %i[year wnum1 cwday]
    }.freeze
    # These count weeks in one way and weekdays in the other, and no field of theirs may be left out.
    MIXED_WAYS = %i[commercial_by_wday sunday_week_by_cwday monday_week_by_cwday].freeze
    # These give way to a whole week and day of ISO 8601.
    WEEK_WAYS = %i[sunday_week monday_week].freeze

    def initialize(found, start)
      raise Error, "invalid date" if found.nil? || found.empty?

      is_instant = found[:seconds] && !(found[:year] && found[:mon] && found[:mday])
      @found = is_instant ? found.merge(instant_fields(found[:seconds] + (found[:offset] || 0))) : found
      @start = start
    end

    def day_number(or_today: false)
      return @found[:jd] if @found[:jd]

      year, month, day = @found.values_at(:year, :mon, :mday)
      return Arguments.valid(by_day_of_year || DayCount.from_civil(year, month, day, @start)) if year && month && day

      way, names = WAYS.max_by { |_, candidates| candidates.count { |name| @found[name] } }
      has_clock = @found[:hour] || @found[:min] || @found[:sec]
      return Arguments.valid(or_today && has_clock && today.jd) if way == :clock
      return Arguments.valid(nil) if MIXED_WAYS.include?(way) && !names.all? { |name| @found[name] }

      fields = completed(names)
      @found = @found.merge(names.zip(fields).to_h)
      Arguments.valid(by_day_of_year || (by_iso_week if WEEK_WAYS.include?(way)) || by(way, *fields))
    end

    # The hour, minute and second.
    def clock = [@found[:hour] || 0, @found[:min] || 0, second + (@found[:sec_fraction] || 0)]

    private

    def today = @today ||= Date.today

    # A leap second is read as the one before it.
    def second = @found[:sec] == 60 ? 59 : @found[:sec] || 0

    def instant_fields(seconds)
      days, rest = seconds.divmod(86_400)
      { jd: EPOCH + days, hour: rest.div(3600), min: rest.div(60) % 60, sec: rest.floor % 60, sec_fraction: rest % 1 }
    end

    def weekday = @found[:wday] || @found[:cwday]&.modulo(7)

    def by_day_of_year
      DayCount.from_ordinal(@found[:year], @found[:yday], @start) if @found[:year] && @found[:yday]
    end

    def by_iso_week
      by(:commercial, @found[:cwyear], @found[:cweek]) if @found[:cwyear] && @found[:cweek] && weekday
    end

    def completed(names)
      leading = names.take_while { |name| @found[name].nil? }
      names.map { |name| leading.include?(name) ? todays(name) : @found[name] }
    end

    def todays(name)
      case name
      when :wnum0 then today.strftime("%U").to_i
      when :wnum1 then today.strftime("%W").to_i
      else today.public_send(name)
      end
    end

    def by(way, first, second = nil, third = nil)
      case way
      when :ordinal then DayCount.from_ordinal(first, second || 1, @start)
      when :civil then DayCount.from_civil(first, second || 1, third || 1, @start)
      when :weekday then today.jd - today.wday + first
      when :commercial, :commercial_by_wday
        DayCount.from_commercial(first, second || 1, @found[:cwday] || (weekday ? weekday.nonzero? || 7 : 1), @start)
      when :sunday_week, :sunday_week_by_cwday
        DayCount.from_week_number(first, second || 0, weekday || 0, 0, @start)
      else DayCount.from_week_number(first, second || 0, weekday || 1, 1, @start)
      end
    end
  end
end
