require "date"

def show
  p yield
rescue StandardError => e
  p e
end

day = Date.new(2001, 2, 3)
p day, day + 0.5, day >> 13, Date.new(2001, 1, 31) >> 1, day - Date.new(2000), day.ajd, day.mjd, day.saturday?
p [day.cwyear, day.cweek, day.cwday, day.yday], Date.commercial(2020, -1, -1), Date.ordinal(2000, -1), Date.jd(0)
p Date.new(1582, 10, 4).succ, Date.new(1582, 12, 31).yday, Date.new(1752, 9, -19, Date::ENGLAND), day.julian
p [1500, 1700, 2000].map { Date.new(_1).leap? }, Date.valid_date?(1582, 10, 10), Date.new(10**20, 2, 29).wday
p day.step(day - 7, -3).map(&:day), (day..day + 2).map(&:to_s), { day => 1 }[day.dup], day === day + 0.5, day <=> "a"
p day.freeze.strftime("%A %-d %B %Y, %j %U %V %s %Q %+ %-z %"), day.jisx0301, day.httpdate, day.rfc2822
show { Date.new(2001, 2, 29) }
show { Date.new("2001") }
show { day + "1" }

moment = DateTime.new(2001, 2, 3, 4, 5, 6.5, "+09:00")
p moment, moment.new_offset("-03:30"), moment + Rational(1, 7), moment - day, moment.iso8601(2), moment.to_time
p moment.deconstruct_keys(nil), moment.to_date, DateTime.new(2001, 2, 3, 24), Time.utc(1500, 3, 1).to_datetime
p Marshal.dump([day, moment]), Marshal.load(Marshal.dump(moment))
show { DateTime.new(2001, 2, 3.5, 1) }
