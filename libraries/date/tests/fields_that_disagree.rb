# Where fields name different days, the day of the year wins, then the month, then the week of ISO 8601.
require "time"

[
  ["2020 100 03 05", "%Y %j %m %d"], ["2020 366", "%Y %j"], ["2021 366", "%Y %j"], ["2021 366 03 05", "%Y %j %m %d"],
  ["2020 30 2 2019 07", "%Y %U %w %G %V"], ["2020 12 2 2019 07", "%Y %W %w %G %V"], ["2020 100 30 2", "%Y %j %U %w"]
].product([Date, Time]) do |(text, format), reader|
  puts "#{reader} #{format}: #{reader.strptime(text, format).strftime("%F")}"
rescue ArgumentError => e
  puts "#{reader} #{format}: #{e.message}"
end

p Date.strptime("100 03 05", "%j %m %d").yday
