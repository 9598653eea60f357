# What the first release wrote must go on loading.
require "bigdecimal"
require "date"
require "yaml"

dumps = [
  "\x04\bU:\tDate[\vi\x00i\x03\xD2\x8A%i\x00i\x00i\x00f\f2299161",
  "\x04\bU:\tDate[\vi\x00i\x03\xFC\x9E\"i\x00i\x00i\x00f\t-inf",
  "\x04\bU:\rDateTime[\vi\x00i\x03\xD7\x8A%i\x02'\x15i\x04\x00e\xCD\x1Di\x02\x90~f\f2299161",
  "\x04\bu:\x0FBigDecimal\x1518:-0.12345678e4",
  "\x04\bu:\x0FBigDecimal\n9:NaN",
  "\x04\bIu:\tTime\r\xD6\xE9\x1E\x80\x05\x00@5\a:\voffseti\xFE\xC8\xCE:\tzone0",
  "\x04\bI/\ta+\xC3\xA9\x11\x06:\x06ET"
]
dumps.each { p Marshal.load(_1.b) }

YAML.unsafe_load(<<~YAML).each { p _1 }
  ---
  - 2024-02-29
  - 1500-01-01
  - !ruby/object:DateTime 2024-03-05 10:30:15.500000000 +09:00
  - !ruby/object:BigDecimal 18:-0.12345678e4
  - !ruby/object:BigDecimal 9:NaN
  - 2023-11-14 18:43:20.000005000 -03:30
  - !ruby/regexp /a+é/i
YAML
