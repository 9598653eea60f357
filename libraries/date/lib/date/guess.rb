# frozen_string_literal: true

class Date
  # Finds the fields of a date in free text, for Date._parse. Each step takes what it recognises out of the text, so
  # that later ones do not see it: first the weekday and the clock, then the first form of date that fits.
  class Guess
    ORDINAL = /(?:st|nd|rd|th)\b/i
    ERA = /\b(?:c\.e\.|b\.c\.e\.|a\.d\.|b\.c\.|(?:ce|bce|ad|bc)(?![a-z]))/i
    MONTH = /(?<month>#{Text::MONTH})/i
    MERIDIAN = /(?<meridian>[ap])(?:m\b|\.m\.)/i
    CLOCK = /
      (?<!\d)(?<hour>\d+)
      (?:
        (?:\s*:\s*(?<min>\d+)(?:\s*:\s*(?<sec>\d+)(?:[,.](?<fraction>\d*))?(?:\s*s\b)?)?
          | (?<gap>\s*)h(?:\s*(?<min>\d+)m?(?:\s*(?<sec>\d+)s?)?)?)
        (?:\s*#{MERIDIAN})?
        | \s*#{MERIDIAN}
      )
      (?:\s*(?<zone>#{Text::ZONE}))?
    /ix

    # The forms of three parts, whose order `assign` may yet correct.
    NAMED_MONTH = [
      /(?<day>'?(?<!\d)\d+)[^-\d\s]*\s*#{MONTH}[^-\d\s']*(?:\s*(?<era>#{ERA})?\s*(?<year>'?-?\d+#{ORDINAL}?))?/,
      /\b#{MONTH}[^-\d\s']*\s*(?<day>'?\d+)[^-\d\s']*(?:\s*,?\s*(?<era>#{ERA})?\s*(?<year>'?-?\d+))?/,
      /(?<year>'?[-+]?(?<!\d)\d+)-(?<month>\d+)-(?<day>'?-?\d+)/
    ].freeze
    PUNCTUATED = [
      /(?<day>'?-?(?<!\d)\d+)-#{MONTH}[^-.]*-(?<year>'?-?\d+)/,
      /\b#{MONTH}[^-.]*-(?<day>'?-?\d+)(?:-(?<year>'?-?\d+))?/,
      %r{(?<year>'?-?(?<!\d)\d+)/\s*(?<month>'?\d+)(?:\D\s*(?<day>'?-?\d+))?},
      /(?<year>'?-?(?<!\d)\d+)\.\s*(?<month>'?\d+)\.\s*(?<day>'?-?\d+)/
    ].freeze

    # Forms whose groups are named for their fields, each after what in the text rules it out.
    PARTIAL = [
      [nil, /\b(?<cwyear>\d{2}|\d{4})?-?w(?<cweek>\d\d)(?:-?(?<cwday>\d))?\b/i],
      [nil, /-w-(?<cwday>\d)\b/i],
      [nil, /--(?<mon>\d\d)?-(?<mday>\d\d)\b/],
      [nil, /--(?<mon>\d\d)(?<mday>\d\d)?\b/],
      [/[,.](?:\d{2}|\d{4})-\d{3}\b/, /\b(?<year>\d{2}|\d{4})-(?<yday>\d{3})\b/],
      [nil, /'(?<year>\d+)\b/],
      [nil, /\b(?<mon>#{Text::MONTH})\S*/i],
      [nil, /(?<!\d)(?<mday>\d+)#{ORDINAL}/]
    ].freeze

    DIGITS = /
      (?<sign>'?-?)(?<!\d)(?<date>\d{2,14})(?:\s*t?\s*(?<clock>\d{2,6})?(?:[,.](?<fraction>\d*))?)?
      (?:\s*(?<zone>z\b|[-+]\d{1,4}\b|\[[-+]?\d[^\]]*\]))?
    /ix
    # How a run of digits of each length divides into fields.
    RUNS = {
      2 => { mday: 2 }, 3 => { yday: 3 }, 4 => { mon: 2, mday: 2 }, 5 => { year: 2, yday: 3 },
      6 => { year: 2, mon: 2, mday: 2 }, 7 => { year: 4, yday: 3 }, 8 => { year: 4, mon: 2, mday: 2 },
      10 => { year: 4, mon: 2, mday: 2, hour: 2 }, 12 => { year: 4, mon: 2, mday: 2, hour: 2, min: 2 },
      14 => { year: 4, mon: 2, mday: 2, hour: 2, min: 2, sec: 2 }
    }.freeze

    def initialize(text)
      @text = text.gsub(%r{[^-+',./:@[:alnum:]\[\]]+}, " ")
      @found = {}
      @is_year_whole = false
      @is_before_christ = false
    end

    # With `complete`, a year of two digits is taken to be from 1969 to 2068.
    def fields(complete)
      take(%r{\b(#{Text::WEEKDAY})[^-/\d\s]*}io) { |match| @found[:wday] = Text.weekday(match[1]) }
      take(CLOCK) { |match| clock(match) }
      three_parts(NAMED_MONTH) || japanese || three_parts(PUNCTUATED) || partial || take(DIGITS) { digits(_1) }
      take(/\b(?:bc\b|bce\b|b\.c\.|b\.c\.e\.)/i) { @is_before_christ = true }
      take(/\A\s*(\d{1,2})\s*\z/) { |match| leftover(match[1].to_i) }
      %i[year cwyear].each { |name| settle_year(name, complete) if @found[name] }
      @found[:offset] ||= Native.offset(@found[:zone]) if @found[:zone]
      @found
    end

    private

    def take(pattern)
      match = pattern.match(@text) or return false
      @text = "#{match.pre_match} #{match.post_match}"
      yield match
      true
    end

    def clock(match)
      @found[:hour] = match[:hour].to_i
      @found[:zone] = match[:zone] if match[:zone]
      # As in Ruby, all that counts of "10 h 30" is the hour.
      return unless match[:gap].to_s.empty?

      %i[min sec].each { |name| @found[name] = match[name].to_i if match[name] }
      @found[:hour] = (@found[:hour] % 12) + (match[:meridian].casecmp?("p") ? 12 : 0) if match[:meridian]
      @found[:sec_fraction] = Text.fraction(match[:fraction]) unless match[:fraction].to_s.empty?
    end

    def three_parts(patterns)
      patterns.any? do |pattern|
        take(pattern) do |match|
          @is_before_christ = true if match.names.include?("era") && match[:era]&.start_with?("b", "B")
          assign(match[:year], (Text.month(match[:month]) || match[:month]).to_s, match[:day])
        end
      end
    end

    # Whichever part can only be a year is the year, wherever it stands.
    def assign(year, month, day)
      year, month, day = nil, year, month if year && day.nil?
      year, day = day, nil if year.nil? && year_like?(day)
      year, day = day, year[/\d+/] if year&.match?(/\d\D/)
      year, month, day = month, day, year if year_like?(month)
      year, day = day, year if year_like?(day)
      @is_year_whole = year&.match?(/[-+]|\d{3}/)
      @found[:year] = year[/[-+]?\d+/].to_i if year
      @found[:mon] = month[/\d+/].to_i if month
      @found[:mday] = day[/\d+/].to_i if day
    end

    def year_like?(part) = part && (part.start_with?("'") || part.size > 2)

    def japanese
      take(/\b([mtshr])(\d+)\.(\d+)\.(\d+)/i) do |match|
        @found.update(year: Text.era_year(match[1], match[2].to_i), mon: match[3].to_i, mday: match[4].to_i)
      end
    end

    def partial
      PARTIAL.any? do |obstacle, pattern|
        !obstacle&.match?(@text) && take(pattern) do |match|
          match.named_captures.compact.each { |name, part| @found[name.to_sym] = Text.month(part) || part.to_i }
        end
      end
    end

    # Digits that end in a fraction are read from the right, as seconds, minutes and so on.
    def digits(match)
      date, clock, fraction = match.values_at(:date, :clock, :fraction)
      fraction && !clock ? from_right(date, %i[sec min hour mday mon]) : from_left(date, run_for(date, match[:sign]))
      if clock && fraction
        from_right(clock, %i[sec min hour])
      elsif clock&.size&.even?
        from_left(clock, { hour: 2, min: 2, sec: 2 })
      end
      @found[:year] = -@found[:year] if @found[:year] && match[:sign].end_with?("-")
      @found[:sec_fraction] = Text.fraction(fraction) if fraction
      digits_zone(match[:zone]) if match[:zone]
    end

    def run_for(date, sign)
      @is_year_whole = date.size >= 8
      date.size == 4 && sign == "'" ? { year: 2, mon: 2 } : RUNS.fetch(date.size, {})
    end

    def from_left(digits, widths)
      rest = digits.dup
      widths.each { |name, width| @found[name] = rest.slice!(0, width).to_i unless rest.empty? }
    end

    def from_right(digits, names)
      return if digits.size > 8 && digits.size.odd?

      rest = digits.dup
      names.each { |name| @found[name] = rest.slice!([rest.size - 2, 0].max, 2).to_i unless rest.empty? }
      @is_year_whole = rest.size > 2
      @found[:year] = rest.to_i unless rest.empty?
    end

    # In brackets is an offset and perhaps a name, as in [-9:JST].
    def digits_zone(zone)
      return @found[:zone] = zone unless zone.start_with?("[")

      offset, name = zone[1..-2].split(":", 2)
      @found.update(zone: name || offset, offset: Native.offset(offset.match?(/\A\d/) ? "+#{offset}" : offset))
    end

    # A lone number is the day of a time, or the hour of a day.
    def leftover(number)
      @found[:mday] ||= number if @found[:hour] && number.between?(1, 31)
      @found[:hour] ||= number if @found[:mday] && number <= 24
    end

    def settle_year(name, complete)
      year = @found[name]
      if @is_before_christ
        @found[name] = 1 - year
      elsif complete && !@is_year_whole && year.between?(0, 99)
        @found[name] = Text.full_year(year)
      end
    end
  end
end
