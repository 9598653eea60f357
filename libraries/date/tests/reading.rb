require "time"

ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"

def show
  p yield
rescue ArgumentError => e
  p e
end

["2001-02-03T04:05:06.789+09:00", "20010203T040506Z", "Sat Feb  3 04:05:06 JST 2001", "3rd Feb 2001", "Feb '01",
 "July 4, 1976 12:00:00 PM", "5 May 44 B.C.", "2001/2/3", "3.2.2001", "01-02-03", "2001-W05-6", "2001-034", "H13.02.03",
 "3-Feb-2001", "march 3 at 5pm", "12:00 Pacific Daylight Time", "22nd", "nothing"].each { p Date._parse(_1).sort }
show { Date.parse("12/25/2001") }
show { Date.parse("1" * 200) }
p Date.strptime("03 feb 01", "%d %b %y"), Date.strptime("2001 04 6", "%Y %U %w"), Date._strptime("20010203 x", "%Y%m%d")
p DateTime.strptime("-1500 +02", "%Q %z"), DateTime.strptime("2001-02-03 12:05 am", "%F %I:%M %p")
p Date.iso8601("2001-W05-6"), DateTime.rfc3339("2001-02-03T04:05:06+07:00"), Date.jisx0301("H13.02.03")
p DateTime.rfc2822("Sat, 3 Feb 01 04:05 EST"), Date.httpdate("Sat Feb  3 04:05:06 2001"), Date.xmlschema("2001-02")

now = Time.local(2000, 5, 6, 7, 8, 9)
["12:00", "Aug 31", "2000-01-01 12:00 PST", "2000-01-01 12:00 -00:00", "2000-13-01", "x"]
  .each { |text| show { Time.parse(text, now) } }
p Time.parse("2000-07-01 12:00 -0400").zone, Time.strptime("1.5 +09", "%s.%N %z"), Time.strptime("2020 10", "%Y %U")
p Time.iso8601("2000-01-01T24:00:00.5Z"), Time.rfc2822("1 Jan 00 12:00 GMT"), Time.httpdate("Sunday, 06-Nov-94 08:49:37 GMT")
p now.rfc2822, now.httpdate, now.to_date
show { Time.iso8601("2000-01-01") }
