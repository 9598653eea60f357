require "bigdecimal"
require "date"

day = Date.new(2020, 1, 5)
p day.between?(day, day + 1), day.clamp(day + 1, day + 2).to_s, day.to_datetime.clamp(..(day - 1)).to_s
p BigDecimal("1.25").between?(1, 2), BigDecimal("1.25").clamp(2, 3), [BigDecimal("2"), BigDecimal("1")].minmax

p 100.fdiv(BigDecimal("12.5"))

# A subclass's variables go through Marshal with the date.
class Holiday < Date
  attr_accessor :title
end
holiday = Holiday.new(2020, 12, 25).tap { it.title = "Christmas" }
p Marshal.load(Marshal.dump(holiday)).then { [it.class, it.to_s, it.title] }

# Today is the system's, whatever a script has made of Time.now.
def Time.now = at(0)
p Date.today.year > 1970, DateTime.now.year > 1970
