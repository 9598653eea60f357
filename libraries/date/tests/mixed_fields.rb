# A weekday goes with the other kind of week only if nothing is left out, and a whole date wins over `%s`.
require "date"

[
  ["2020 3", "%G %w"], ["2020 3", "%G %u"], ["2020 3", "%Y %u"], ["5 3", "%V %w"], ["5 3", "%U %u"], ["5 3", "%W %u"],
  ["2020 10 3", "%G %V %w"], ["2020 10 3", "%Y %U %u"], ["90061 2020-03-04 05", "%s %F %H"], ["90061 2020", "%s %Y"]
].each do |text, format|
  puts "#{format}: #{DateTime.strptime(text, format)}"
rescue Date::Error => e
  puts "#{format}: #{e.message}"
end
