# The input's first line is a date or a time, and the rest is a template.
require "date"
require "time"

ZONED = Time.new(2024, 2, 29, 23, 59, 59.5r, "-03:30")
READERS = %i[_parse _iso8601 _rfc3339 _xmlschema _rfc2822 _httpdate _jisx0301].freeze

def exercise(bytes)
  text, _, template = bytes.partition("\n").map { |part| utf8(part) }
  [
    attempt { Time.new(text, in: "UTC") },
    attempt { Time.at(0, in: text) },
    attempt_each([ZONED, Time.utc(-10**12), Date.new(1582, 10, 4), ZONED.to_datetime]) { |time| time.strftime(template) },
    attempt { Date._strptime(text, template) },
    attempt { DateTime.strptime(text, template).to_s },
    attempt_each(READERS) { |reader| Date.public_send(reader, text) },
    attempt { Time.parse(text, ZONED) },
    attempt { Time.iso8601(text) }
  ]
end
