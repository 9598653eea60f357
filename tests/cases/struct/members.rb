# Struct and Data classes.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

Point = Struct.new(:x, :y) { def sum = x + y }
Named = Struct.new(:name, keyword_init: true)
Size = Data.define(:w, :h)
show { [Point.new(1), Point.new(x: 1, y: 2).sum, Point[1, 2].to_a, Point.members, Named.new(name: "n"), Named] }
show { Point.new(1, 2).then { it[:x] = 5; [it[0], it["y"], it[-1], it.to_h, it.each_pair.to_a, it == Point.new(5, 2)] } }
show { Point.new(1, 2, 3) }
show { Point.new(z: 1) }
show { Point.new[2] }
show { Point.new[:z] }
show { Struct.new(:a, :a) }
show { [Size.new(1, 2), Size.new(h: 1, w: 2).with(h: 3), Size[1, 2].to_h, Size.new(1, 2).frozen?, Data.define.new] }
show { { Size.new(1, 2) => :found }[Size.new(1, 2)] }
show { Size.new(1) }
show { Size.new(1, 2, 3) }
show { Size.new(w: 1, h: 2, d: 3) }
show { Size.new(1, 2).then { |size| (size in { w:, h: }) && w + h } }
show { Size.new("w" => 1, w: 2) }
show { Size.new(1, 2).deconstruct_keys([0]) }
