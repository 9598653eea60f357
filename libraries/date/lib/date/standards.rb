# frozen_string_literal: true

class Date
  # Reads the formats that standards define. Each is a list of patterns, whose groups are named for their fields.
  module Standards
    zone = /(?<zone>z|[-+]\d+(?::?\d\d)?)/i
    extended = /(?<hour>\d\d):(?<min>\d\d)(?::(?<sec>\d\d)(?:[,.](?<sec_fraction>\d+))?)?#{zone}?/
    basic = /(?<hour>\d\d)(?<min>\d\d)(?:(?<sec>\d\d)(?:[,.](?<sec_fraction>\d+))?)?#{zone}?/
    clock = /(?<hour>\d\d):(?<min>\d\d):(?<sec>\d\d)/
    schema_clock = /#{clock}(?:\.(?<sec_fraction>\d+))?/
    schema_zone = /(?<zone>z|[-+]\d\d:\d\d)/i
    weekday = /(?<wday>#{Text::WEEKDAY})/i
    month = /(?<mon>#{Text::MONTH})/i

    FORMATS = {
      iso8601: [
        "(?:(?<year>[-+]?\\d{2,})|-)-(?:(?<mon>\\d\\d)(?:-(?<mday>\\d\\d))?)(?:t#{extended})?",
        "---(?<mday>\\d\\d)(?:t#{extended})?",
        "(?<year>[-+]?\\d{2,})?-(?<yday>\\d{3})(?:t#{extended})?",
        "(?:(?<cwyear>\\d{4}|\\d\\d)?-w(?<cweek>\\d\\d)|-w)-(?<cwday>\\d)(?:t#{extended})?",
        "(?:(?<year>\\d{4}|\\d\\d)|--)(?<mon>\\d\\d)(?<mday>\\d\\d)(?:t?#{basic})?",
        "(?<year>\\d{4}|\\d\\d)?(?<yday>\\d{3})(?:t?#{basic})?",
        "(?:(?<cwyear>\\d{4}|\\d\\d)|-)w(?<cweek>\\d\\d)(?<cwday>\\d)(?:t?#{basic})?",
        extended, basic
      ],
      rfc3339: ["(?<year>-?\\d{4})-(?<mon>\\d\\d)-(?<mday>\\d\\d)[t\\s]#{schema_clock}#{schema_zone}"],
      xmlschema: [
        "(?<year>-?\\d{4,})(?:-(?<mon>\\d\\d)(?:-(?<mday>\\d\\d))?)?(?:t#{schema_clock})?#{schema_zone}?",
        "#{schema_clock}#{schema_zone}?",
        "--(?:(?<mon>\\d\\d)(?:-(?<mday>\\d\\d))?|-(?<mday>\\d\\d))#{schema_zone}?"
      ],
      rfc2822: [
        "(?:#{weekday}\\s*,\\s+)?(?<mday>\\d\\d?)\\s+#{month}\\s+(?<year>-?\\d{2,})\\s+" \
        "(?<hour>\\d\\d):(?<min>\\d\\d)(?::(?<sec>\\d\\d))?\\s*(?<zone>[-+]\\d{4}|[a-z]+)"
      ],
      httpdate: [
        "#{weekday}\\s*,\\s+(?<mday>\\d\\d)\\s+#{month}\\s+(?<year>-?\\d{4})\\s+#{clock}\\s+(?<zone>gmt)",
        "(?<wday>#{DAYNAMES.join("|")})\\s*,\\s+(?<mday>\\d\\d)\\s*-\\s*#{month}\\s*-\\s*(?<year>\\d\\d)\\s+" \
        "#{clock}\\s+(?<zone>gmt)",
        "#{weekday}\\s+#{month}\\s+(?<mday>\\d\\d?)\\s+#{clock}\\s+(?<year>\\d{4})"
      ],
      jisx0301: ["(?<era>[mtshr])?(?<era_year>\\d\\d)\\.(?<mon>\\d\\d)\\.(?<mday>\\d\\d)(?:t#{extended}?)?"]
    }.freeze
    PATTERNS = Hash.new { |known, name| known[name] = FORMATS[name].map { |format| /\A\s*(?:#{format})\s*\z/i } }

    class << self
      def read(standard, text)
        found = Native.timestamp(text, true) if standard == :iso8601
        return found if found

        pattern = PATTERNS[standard].find { |candidate| candidate.match?(text) }
        return standard == :jisx0301 ? read(:iso8601, text) : {} unless pattern

        parts = pattern.match(text).named_captures.compact.transform_keys(&:to_sym)
        found = parts.except(:era, :era_year).to_h { |name, part| [name, field(standard, name, part)] }
        found[:year] = Text.era_year(parts[:era] || "H", parts[:era_year].to_i) if parts[:era_year]
        found[:offset] = Native.offset(found[:zone]) if found[:zone]
        found
      end

      private

      def field(standard, name, part)
        case name
        when :zone then part
        when :wday then Text.weekday(part)
        when :mon then Text.month(part) || part.to_i
        when :sec_fraction then Text.fraction(part)
        when :year, :cwyear then part.size < 4 ? Text.full_year(part.to_i, standard == :rfc2822 ? 50 : 69) : part.to_i
        else part.to_i
        end
      end
    end
  end
end
