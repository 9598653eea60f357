# What Enumerable's and Lazy's methods hand a block, by how many values `each` yields and by the kind of block.
class Source
  include Enumerable
  def initialize(*values) = @values = values
  def each = yield(*@values)
end

SEEN = []
def note(*values) = (SEEN << values) && 1

def seen
  SEEN.clear
  yield
  SEEN.first.inspect.delete(" ")
rescue ArgumentError
  "error"
end

SOURCES = [Source.new, Source.new(1, 2), Source.new([1, 2]), Source.new(1, 2, 3), { 1 => 2 }]
BLOCKS = [proc { |a| note(a) }, proc { |*all| note(*all) }, ->(a) { note(a) }, ->(a, b) { note(a, b) }, ->(a, b = 0) { note(a, b) }]
def table(sources) = sources.map { |source| BLOCKS.map { |block| seen { yield source, block } }.join(" ") }.join(" | ")

calls = %i[find find_all partition group_by sort_by min_by minmax_by drop_while each_entry].zip + [[:grep, Object], [:zip, [5]]]
calls.each { |call| puts "#{call[0]}: #{table(SOURCES) { |source, block| source.send(*call, &block) }}" }
%i[map select take_while uniq].each do |name|
  puts "lazy #{name}: #{table(SOURCES) { |source, block| source.lazy.send(name, &block).to_a }}"
end

steps = [[:take, 1], [:drop, 0], [:uniq], [:compact], [:grep, Object], [:zip, [5]], [:with_index]]
steps.each do |step|
  p(SOURCES.map { |source| [source.lazy.send(*step).map { |*all| all }.first, source.lazy.send(*step).each { |*all| break all }] })
end
p [1].lazy.flat_map { Source.new(3, 4).lazy }.to_a
