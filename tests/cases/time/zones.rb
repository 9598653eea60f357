ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
p Time.local(2024, 3, 10, 2, 30), Time.local(2024, 11, 3, 1, 30), Time.local(0, 30, 1, 3, 11, 2024, 0, 0, false, nil)
p Time.at(1_720_000_000).then { [_1.zone, _1.dst?, _1.utc_offset] }
p Time.local(2024, 3, 9, 12) + 86_400
winter = Time.local(2024, 1, 1)
ENV["TZ"] = "JST-9"
p winter, winter.getlocal, winter.getutc, winter.dup.localtime("+05:45")
ENV["TZ"] = "../../../etc/passwd"
p Time.at(0).utc_offset

Shifted = Struct.new(:name, :seconds) do
  def utc_to_local(time) = time + seconds
  def local_to_utc(time) = time - seconds
  def abbr(_) = name.upcase
  def dst?(time) = time.month == 7
end
time = Time.new(2000, 7, 1, 12, 0, 0, Shifted.new("east", 7200))
p time, time.zone, time.dst?, (time + (86_400 * 31)).dst?, time.strftime("%Z %z")
