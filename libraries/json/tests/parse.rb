require "json"

def show
  p yield
rescue JSON::ParserError => e
  p [e.class, e.message, e.line, e.column]
rescue StandardError, SystemStackError => e
  p e.class
end

p JSON.parse(%({"a": [1, -2.5e3, true, false, null, 12345678901234567890],\r\n "é\\n": "\\u00e9\\ud83d\\ude00\\/"}))
p JSON.parse("/* note */ [1, // rest\n 2]"), JSON.parse('"é"'.b), JSON.parse(%("\xFF")).valid_encoding?
["", "[1 2]", "[1,]", "{a:1}", '{"a" 1}', '{"a":1,}', "nul", "NaN", "01", "1.", '"abc', %("a\tb"), '"\x"', '"\u12"',
 '"\ud800"', "\u{FEFF}{}", "/* a", "[1] x", "[\n  1,\n  oops]"].each { |text| show { JSON.parse(text) } }

rows = JSON.generate(Array.new(1300) { |index| { "id" => index, "k#{index}" => nil } })
p JSON.parse(rows).last(2), JSON.parse(rows, symbolize_names: true).first(2)
p JSON.parse(JSON.parse(rows).reduce(:update).to_json).then { [_1.size, _1.keys.last] }
p JSON.parse('{"a":["b"]}', freeze: true).then { [_1.frozen?, _1["a"].frozen?, _1["a"][0].frozen?] }
p JSON.parse("[NaN, -Infinity,]", allow_nan: true, allow_trailing_comma: true), JSON.parse("0.10", decimal_class: String)
show { JSON.parse('{"a":1,"a":2}', allow_duplicate_key: false) }
class Table < Hash; end
p JSON.parse('[{"a":{}}]', object_class: Table, array_class: Set).then { [_1.class, _1.first["a"].class] }
p JSON.load('[1, {"a": 2}]', proc { _1.is_a?(Integer) ? _1 * 2 : _1 }), JSON.load(""), JSON("[1]"), JSON([1])

Point = Struct.new(:x) { def self.json_create(fields) = new(fields["x"]) }
p JSON.parse('{"json_class":"Point","x":1}'), JSON.unsafe_load('{"json_class":"Point","x":1}')

show { JSON.parse("[" * 200) }
show { JSON.parse("[" * 3_000_000, max_nesting: false) }
show { JSON.parse(nil) }
