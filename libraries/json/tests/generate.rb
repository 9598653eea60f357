require "json"

def show
  puts yield
rescue JSON::JSONError, ArgumentError, TypeError, SystemStackError => e
  p e
end

Point = Struct.new(:x, :y) { def to_json(*state) = { x: x, y: [y] }.to_json(*state) }
data = { "a" => [1, 2**70, nil, true], b: { 1 => :c, nil => [] }, point: Point.new(1, 2), range: 1..2, none: {} }
puts JSON.generate(data), JSON.pretty_generate(data), data.to_json, JSON.pretty_generate([[1]], indent: "\t")
puts [1e20, 1e15, 1.5e-7, 1e-10, -0.0, 100.0, 1.23456789e25].to_json
text = "</script>\u2028é😀\"\\\b\e long enough to cross a word"
puts text.to_json, JSON.generate(text, script_safe: true), JSON.generate(text, ascii_only: true)
puts JSON.generate([JSON::Fragment.new("{ }")]), JSON.dump(Float::NAN)

show { JSON.generate(Float::INFINITY) }
show { JSON.generate("\xFF") }
show { JSON.generate([1..2], strict: true) }
show { JSON.generate({ a: 1, "a" => 2 }, allow_duplicate_key: false) }
show { JSON.dump([[1]], 1) }
cycle = []
cycle << cycle
show { JSON.generate(cycle) }
show { JSON.dump(cycle) }

coder = JSON::Coder.new(symbolize_names: true) { |object| object.is_a?(Range) ? object.to_a : object.to_s }
p coder.dump({ 1 => 1..2 }), coder.load('{"a":1}')
state = JSON::State.new(space: " ", max_nesting: false)
p state.generate({ a: 1 }), state.to_h
