times = [Time.utc(2001, 2, 3, 4, 5, 6, 7890), Time.new(2021, 1, 3, 12, 0, 1/3r, -19_837)]
times.each do |time|
  ["", "-", "_", "^", "#", "010", "_7"].each do |flags|
    puts "aAbBcCdDeFgGHIjklLmMNpPrRsSTuUvVwWyYzZ%q".chars.map { time.strftime("%#{flags}#{_1}") }.join("|")
  end
  puts time.strftime("%:z %::z %:::z %20N %Ey %Od %:a é"), time.xmlschema(2), time.ctime, time.to_s, time.inspect
end
["%", "%1000000000Y"].each do |format|
  times[0].strftime(format)
rescue ArgumentError, Errno::ERANGE => e
  p e.class
end
