# frozen_string_literal: true

require "date"

# Reads Times from text, and writes them as mail and HTTP do.
class Time
  VERSION = "0.4.2"

  # What the readers share.
  module Reading
    # The only names that Time knows without asking the system.
    ZONE_NAMES = /\A(?:UTC?|GMT|[ECMP][SD]T|[A-IK-Z])\z/
    UTC = /\A(?:Z|-00:00|-0000|-00|UTC)\z/i
    FIELDS = %i[year mon mday hour min sec sec_fraction].freeze
    FIRST = [1970, 1, 1, 0, 0, 0].freeze

    month = /(?<mon>#{Date::ABBR_MONTHNAMES.compact.join("|")})/i
    weekday = /#{Date::ABBR_DAYNAMES.join("|")}/i
    XMLSCHEMA = /\A\s*(-?\d+)-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|[-+]\d\d(?::?\d\d)?)?\s*\z/i
    RFC2822 = /
      \A\s*(?:#{weekday}\s*,\s*)?(?<mday>\d\d?)\s+#{month}\s+(?<year>\d{2,})\s+
      (?<hour>\d\d)\s*:\s*(?<min>\d\d)(?:\s*:\s*(?<sec>\d\d))?\s+(?<zone>[-+]\d{4}|UTC?|GMT|[ECMP][SD]T|[A-IK-Z])
    /ix

    class << self
      # The Time that the fields of a text give. Leading fields that it lacks are those of `now`.
      def time(time_class, text, found, now)
        found = with_month_and_day(found, found[:year] || now&.year || 1970) if found[:yday]
        zone = found[:zone]
        offset = zone && time_class.zone_offset(zone, found[:year] || now&.year || 1970)
        found = with_leading_fields(text, found, offset ? now&.getlocal(offset) : now&.getlocal) unless found[:year]
        fields = [found[:year], found[:mon] || 1, found[:mday] || 1, found[:hour] || 0, found[:min] || 0]
        at_wall(time_class, fields << ((found[:sec] || 0) + (found[:sec_fraction] || 0)), zone, offset)
      end

      def at_wall(time_class, fields, zone, offset)
        return time_class.local(*fields) unless offset

        time = time_class.utc(*fields)
        in_zone(offset == 0 ? time : time_class.at(time - offset), zone, offset)
      end

      # The local zone is preferred to a bare offset, where they agree.
      def in_zone(time, zone, offset)
        return time.utc if offset == 0 && UTC.match?(zone)

        time.localtime.utc_offset == offset ? time : time.localtime(offset)
      end

      def from_seconds(time_class, found)
        fraction = found[:sec_fraction] || 0
        time = time_class.at(found[:seconds] + (found[:seconds] < 0 ? -fraction : fraction))
        offset = found[:zone] && time_class.zone_offset(found[:zone], time.year)
        offset ? in_zone(time, found[:zone], offset) : time
      end

      # As in Ruby, a week of ISO 8601 gives a day without its time.
      def commercial?(found) = (found[:cwyear] && !found[:year]) || ((found[:cweek] || found[:cwday]) && !dated?(found))
      def by_week?(found) = (found[:wnum0] || found[:wnum1]) && !dated?(found)

      private

      def dated?(found) = found[:mon] && found[:mday]

      def with_month_and_day(found, year)
        date = Date.new(year, 1, 1, Date::GREGORIAN) + (found[:yday] - 1)
        raise ArgumentError, "yday #{found[:yday]} out of range" unless date.year == year

        found.merge(year: date.year, mon: date.month, mday: date.day)
      end

      def with_leading_fields(text, found, now)
        count = FIELDS.index { |name| found[name] } or raise ArgumentError, "no time information in #{text.inspect}"
        defaults = now ? [now.year, now.month, now.day, now.hour, now.min, now.sec] : FIRST
        found.merge(FIELDS.first(count).zip(defaults).to_h)
      end
    end
  end
  private_constant :Reading

  class << self
    # The seconds by which `zone` is ahead of UTC, or nil.
    def zone_offset(zone, year = nil)
      zone = zone.upcase
      return Date._strptime(zone, "%Z")[:offset] if Reading::ZONE_NAMES.match?(zone)

      if (match = /\A([-+])(\d\d)(?:(:?)(\d\d)(?:\3(\d\d))?)?\z/.match(zone))
        return ((match[2].to_i * 3600) + (match[4].to_i * 60) + match[5].to_i) * (match[1] == "-" ? -1 : 1)
      end

      year ||= now.year
      [local(year, 1, 1), local(year, 7, 1)].find { |time| time.zone.upcase == zone }&.utc_offset
    end

    # A block is given the year as it was written, and gives the one that is meant.
    def parse(text, now = self.now)
      found = Date._parse(text, !block_given?)
      found[:year] = yield found[:year] if found[:year] && block_given?
      Reading.time(self, text, found, now)
    end

    def strptime(text, format, now = self.now)
      found = Date._strptime(text, format)
      raise ArgumentError, "invalid date or strptime format - '#{text}' '#{format}'" unless found
      return Reading.from_seconds(self, found) if found[:seconds]

      found[:year] = yield found[:year] if found[:year] && block_given?
      return Date.strptime(text, format).to_time if Reading.commercial?(found)

      found[:yday] ||= Date.strptime(text, format).yday if Reading.by_week?(found)
      Reading.time(self, text, found, now)
    end

    def xmlschema(text)
      match = Reading::XMLSCHEMA.match(text) or raise ArgumentError, "invalid xmlschema format: #{text.inspect}"
      *fields, fraction, zone = match.captures
      fields.map!(&:to_i)
      fields[-1] += Rational(fraction.to_i, 10**fraction.size) if fraction
      Reading.at_wall(self, fields, zone, zone && zone_offset(zone))
    end
    alias iso8601 xmlschema

    def rfc2822(text)
      match = Reading::RFC2822.match(text) or raise ArgumentError, "not RFC 2822 compliant date: #{text.inspect}"
      year = match[:year].to_i
      year += year < 50 ? 2000 : 1900 if match[:year].size < 4
      fields = [year, match[:mon], *match.values_at(:mday, :hour, :min, :sec).map(&:to_i)]
      Reading.at_wall(self, fields, match[:zone], zone_offset(match[:zone]))
    end
    alias rfc822 rfc2822

    def httpdate(text)
      found = Date._httpdate(text, limit: nil)
      raise ArgumentError, "not RFC 2616 compliant date: #{text.inspect}" if found.empty?

      # Two digits mean a year from 1950 to 2049 here.
      found[:year] -= 100 if text.include?("-") && found[:year] >= 2050
      utc(*found.values_at(:year, :mon, :mday, :hour, :min, :sec))
    end

    private

    # Libraries that add formats of their own to Time, as rss does, count on these two.
    def apply_offset(*fields, offset) = (Time.utc(*fields) - offset).to_a.first(6).reverse
    def force_zone!(time, zone, offset = zone_offset(zone)) = offset ? Reading.in_zone(time, zone, offset) : time.localtime
  end

  def rfc2822 = strftime(utc? ? "%a, %d %b %Y %T -0000" : "%a, %d %b %Y %T %z")
  alias rfc822 rfc2822
  def httpdate = getutc.strftime("%a, %d %b %Y %T GMT")
end
