require "time"
["10h", "10h30", "10h30m15", "10h 30m 15s", "10 h 30", "5hUTC", "2014.12.17T00h47-05:00", "3h30pm"].each { p Date._parse(_1).sort }
["aoe", "Nepal Standard Time", "Central Europe Daylight Time", "lint", "mart", "xyz"].each { p Date._strptime(_1, "%Z") }

now = Time.utc(2020, 5, 6, 7, 8, 9)
[["2021 10 3 07:30", "%Y %U %w %R"], ["2021-W10-3 07:30", "%G-W%V-%u %R"], ["2021-03-04 51 07", "%F %V %H"], ["02x", "%H"]].each do |text, format|
  puts Time.strptime(text, format, now).strftime("%F %T")
end
