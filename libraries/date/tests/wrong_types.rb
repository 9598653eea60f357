require "date"

def show
  p yield
rescue TypeError => e
  p e
end

time = DateTime.new(2000, 1, 1)
[:a, nil, "3", 2.5, -1].each { |places| show { time.iso8601(places) } }
show { time.jisx0301(:a) }
show { time.new_offset(nil) }
show { DateTime.new(2000, 1, 1, 0, 0, 0, :a) }
