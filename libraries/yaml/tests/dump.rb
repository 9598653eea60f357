require "yaml"

Pair = Struct.new(:left, :right)
Size = Data.define(:width)
class Table < Hash; end

class Plain
  def initialize = (@name, @self = "plain", self)
  def ==(other) = other.instance_variable_get(:@self).equal?(other)
end

class Coded
  def encode_with(coder) = coder["value"] = 1
  def init_with(coder) = @value = coder["value"]
  def ==(other) = other.instance_variable_get(:@value) == 1
end

strings = ["", "a b", " a", "a ", "y", "no", "~", "1", "09", "1:30", "2001-02-03", ":a", "a: b", "-a", "<<", "é", "😀 x",
           "a\nb", "a\nb\n", "a\n", "a\n\n\nb\n\n", "\e", "\xFF".b, "word " * 20, "😀 word " * 12]
shared = [1]
[
  strings, nil, "text", [true, 2**70, 1e20, -Float::INFINITY, :a, :"", nil, [], {}], { a: { "b" => [1, { 2 => nil }] } },
  { [1] => shared, again: shared }, [1..2, 1r / 3, 2i, /a/i, String, Set[1]], Pair.new(1, Size.new(2)), Table[1, 2],
  [Time.utc(2000, 1, 2, 3, 4, 5.5r), Time.new(2000, in: "-03:30"), Date.new(2001, 2, 3), DateTime.new(2001, 2, 3, 4)],
  Plain.new, Coded.new, KeyError.new("lost")
].each do |object|
  puts object.to_yaml
  p object == YAML.unsafe_load(object.to_yaml)
end

puts YAML.dump({ a: [{ b: "word " * 9 }] }, indentation: 4, line_width: 20, stringify_names: true, header: true)
puts YAML.dump_stream(1, [2]), YAML.safe_dump({ "a" => 1 }), YAML.parse_stream("a:   [b, 'c']").to_yaml
[{ a: 1 }, [shared, shared]].each do |object|
  YAML.safe_dump(object)
rescue Psych::Exception => e
  p e
end
