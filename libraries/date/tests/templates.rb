require "time"

{
  "2001-02-03T04:05:06+09:00" => "%FT%T%:z", "Saturday, FEB  3 '01" => "%A, %b %e '%y", "20010203" => "%Y%m%d",
  "19 99" => "%C %y", "-44 15" => "%Y %j", "12:05:06.50 p.m." => "%I:%M:%S.%N %p", "13" => "%I", "1500" => "%Q",
  "2001W056" => "%GW%V%u", "3/2" => "%-d/%_m", "5%" => "%Od%%", "5%q" => "%d%q", "1 é x" => "%d é", "" => "%d",
  "#{"9" * 25}" => "%Y", "Sat Feb  3 04:05:06 2001" => "%c"
}.each { |text, format| p Date._strptime(text, format) }

["Z", "a", "M", "y", "jst", "MET DST", "Tokyo Standard Time", "E. Africa Daylight Time", "GMT+9", "utc-03:30", "+5.5",
 "+05:30:15", "-530", "+25:00", "nowhere", "EST5"].each { p Date._strptime(_1, "%z") }

["2001-02-03", "2001-02-03 04:05", "2001-02-03T04:05:06.70Z", "2001-02-03 04:05:06 -0330", "2001-02-03T04:05+09:00",
 "0001-02-03 04:05:06 UTC", "2001-02-03 04:05:06 pm", "2001-02-03T04:05:06."].each do |text|
  p Date._parse(text).sort, Date._iso8601(text).sort
end
p Time.parse("2001-02-03 04:05:06.5 +00:00").utc, Time.iso8601("2001-02-03T04:05:06.25-01:00").utc
p Time.strptime("04:05 Z", "%R %z", Time.utc(2001, 2, 3)), DateTime.new(2001, 2, 3, 4, 5, 6.5, "+09:00").strftime("%+ %L %j %s")
p [[2001, 2, 3.5], [2001, 2, 3, 4.5], [2001, 2, 3, -1, -1], [2001, 2, 3, 24]].map { DateTime.new(*_1).to_s }
p [Date.new(2021, 1, 3), Date.new(2024, 12, 30), Date.new(2024, 6, 1)].map { [_1.cwyear, _1.cweek] }
# gc-stress: 20
