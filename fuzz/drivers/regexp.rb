# The input's first line is a pattern, and the rest is its subject.
require "strscan"
$VERBOSE = nil
Regexp.timeout = 0.05

READINGS = [
  ["UTF-8", 0], ["UTF-8", Regexp::IGNORECASE | Regexp::EXTENDED], ["BINARY", Regexp::NOENCODING], ["Shift_JIS", 0],
  ["EUC-JP", Regexp::IGNORECASE], ["ISO-8859-1", Regexp::IGNORECASE], ["UTF-16LE", 0]
].freeze

def exercise(bytes)
  source, _, subject = bytes.partition("\n")
  READINGS.map do |encoding, options|
    attempt { use(Regexp.new(source.dup.force_encoding(encoding), options), subject.dup.force_encoding(encoding)) }
  end
end

def use(pattern, subject)
  [
    pattern.inspect, pattern.to_s, pattern.names, Regexp.linear_time?(pattern),
    attempt { StringScanner.new(subject).tap(&:get_byte).scan_until(pattern) },
    attempt { pattern.match(subject)&.then { |match| [match.to_a, match.offset(0), match.pre_match] } },
    attempt { subject.gsub(pattern, '<\0\1>') },
    attempt { subject.rindex(pattern) },
    attempt { subject.split(pattern) },
    attempt { subject.start_with?(pattern) }
  ]
end
