def show
  p yield
rescue StandardError => e
  p e
end

show { Time.utc(2024, "feb", 29, 23, 59, 60) }
show { Time.utc(2023, 2, 31, 24) }
show { Time.utc("2008", "08", "09", "01", "02", "03", 4.5r) }
show { Time.gm(1, 2, 3, 4, 5, 2006, nil, nil, false, nil).to_a }
show { Time.utc(-4713, 11, 24).then { [_1.to_i, _1.wday, _1.yday] } }
show { Time.utc(10**20, 12, 31).then { [_1.year, _1.yday, _1.to_i] } }
show { Time.at(1.1, in: "Z") }
show { Time.at(-1, 5, :millisecond, in: "-03:30") }
show { Time.at(1, 1/3r, :nsec, in: "A").subsec }
show { Time.new(2000, 1, 1, 0, 0, 0, 3601) }
show { Time.new("2021-12-25 00:00:00.123456789876 +09:00", precision: 11).subsec }
show { Time.new("2021", in: "UTC").deconstruct_keys(nil) }
["2020-12-25", "20", "2020-12-25 0:56:17", "2020-12-25 00:56 Z", " 2020"].each { |text| show { Time.new(text) } }
[[13], [1, 32], [1, 1, 24, 1], [1, 1, 1, 1, 1, 10**6]].each { |fields| show { Time.utc(2000, *fields) } }
["+24:00", "+01:60", "J", :zone].each { |zone| show { Time.at(0, in: zone) } }
show { Time.at("1") }
show { Time.allocate.year }

start = Time.utc(2010, 3, 30, 5, 43, 25.123456789r)
p start.round(3), start.floor(8), start.ceil, start + 0.5, start - 86_400, start - Time.utc(1970), start.to_f
p start <=> start + 1, start <=> 1, start.eql?(start.getlocal("+01:00")), { start => 1 }[start.dup]
show { start + start }
p Time.at(1_011_266_269, 282_217_436, :nsec).to_f, Time.at(1_720_000_001).to_f, Time.at(-1 / 3r).to_f
