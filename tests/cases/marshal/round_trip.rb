Pair = Struct.new(:left, :right)
Size = Data.define(:width)
module Tag; end
class Text < String; end
class Table < Hash; end

class Node
  def initialize(name) = (@name, @next = name, self)
  def inspect = "#<Node #{@name} #{@next.equal?(self)}>"
end

class Packed
  def initialize(text) = @text = text
  def _dump(_) = @text
  def self._load(text) = new(text)
  def inspect = "#<Packed #{@text}>"
end

class Custom
  def marshal_dump = [1, :two]
  def marshal_load(data) = @data = data
  def inspect = "#<Custom #{@data}>"
end

shared = "shared"
[
  nil, true, [0, 122, 123, -123, -124, 256, -257, 2**30, -2**30, 2**64, -2**70], [1.5, 1.5, 100.0, 1234.0, 12_340.0],
  [0.001, 1e-5, -0.0, 1e16, 1234567890123456.0, 1.5e300, Float::INFINITY], %i[a a é é], [shared, shared, "é".b],
  { a: 1 }, Hash.new(5), { "k" => 1 }.compare_by_identity, Table[1, 2], Text.new("a").extend(Tag), 1..2, (1.0...),
  /a/i, /é/, 1r / 3, 2i, Set[1, :a], Pair.new(1, shared), Size.new(2), [String, Tag, String], Node.new("n"),
  [Packed.new("é")] * 2, Custom.new, KeyError.new("lost", receiver: 1, key: 2), Errno::ENOENT.new, Encoding::UTF_8,
  Time.at(1, 123_456_789.5r, :nsec, in: "+09:00"), Time.utc(1800), Time.utc(70_000)
].each do |object|
  bytes = Marshal.dump(object)
  copy = Marshal.load(bytes)
  p bytes, [copy, copy.class, copy.frozen?]
end

p Marshal.load(Marshal.dump([shared, shared])).then { _1[0].equal?(_1[1]) }
p Marshal.load(Marshal.dump([1, [2]]), ->(value) { value.is_a?(Integer) ? value * 2 : value })
p Marshal.load(Marshal.dump({ a: ["b"] }), freeze: true).then { [_1.frozen?, _1[:a].frozen?, _1[:a][0].frozen?] }
error = (Integer("x") rescue $!)
p Marshal.load(Marshal.dump(error)).then { [_1.message, _1.backtrace == error.backtrace] }

class Tape
  def initialize = @bytes = "".b
  def write(bytes) = @bytes << bytes
  def getbyte = @bytes.slice!(0)&.ord
  def read(count) = @bytes.slice!(0, count)
end
tape = Tape.new
%w[one two].each { Marshal.dump(_1, tape) }
p Marshal.load(tape), Marshal.load(tape), (Marshal.load(tape) rescue $!)
