# Keywords reach initialize in any order, with defaults computed on each call,
# and wrong calls raise ArgumentError with Ruby's exact message.
class Box
  def initialize(width:, height:, depth: width * 2, tags: [])
    @width = width
    @height = height
    @depth = depth
    @tags = tags
  end

  attr_reader :tags
  def to_s = [@width, @height, @depth, @tags].inspect
end

class Bag
  def initialize(first = :none, **rest) = @all = [first, rest]
  def to_s = @all.inspect
end

class Legacy
  def initialize(options) = @options = options
  def to_s = @options.inspect
end

def report(label)
  results = Array.new(100) do
    yield.to_s
  rescue ArgumentError => e
    "ArgumentError: #{e.message}"
  end
  puts "#{label}: #{results.uniq.join(" | ")}"
end

report("declared order") { Box.new(width: 1, height: 2, depth: 3) }
report("permuted") { Box.new(tags: [:t], depth: 3, height: 2, width: 1) }
report("default uses another") { Box.new(height: 2, width: 4) }
report("explicit nil") { Box.new(depth: nil, height: 2, width: 4) }
report("default is fresh") { Box.new(width: 1, height: 1).tags << :x }
report("splat overridden") { base = { width: 1, height: 2 }; Box.new(**base, width: 9) }
report("one missing") { Box.new(width: 1) }
report("two missing") { Box.new }
report("one unknown") { Box.new(width: 1, height: 2, colour: 3) }
report("two unknown") { Box.new(size: 0, width: 1, height: 2, "colour" => 3) }
report("missing and unknown") { Box.new(width: 1, colour: 3) }
report("positional hash") { Box.new({ width: 1, height: 2 }) }
report("extra positional") { Box.new(1, width: 1, height: 2) }
report("rest keeps call order") { Bag.new(z: 1, a: 2, "s" => 3) }
report("braces are positional") { Bag.new({ z: 1 }) }
report("keywords become a hash") { Legacy.new(b: 1, a: 2) }
report("empty splat passes nothing") { Legacy.new(**{}) }
report("no initialize") { Object.new(a: 1) }

# gc-stress: 1
# switches: all
