# Long output is placed while it is still being described, and must come out as if it were not.
require "pp" # rubocop:disable Lint/RedundantRequireStatement

def digest(text) = [text.lines.size, text.bytes.inject(0) { |sum, byte| (sum * 31 + byte) % 1_000_003 }]

Row = Struct.new(:id, :cells)
rows = Array.new(300) { |id| { id:, "key #{id}" => Row.new(id, Array.new(id % 23) { [it] * (id % 5) }), tags: %w[a b] } }
nested = (1..60).inject([]) { |inner, depth| [Array.new(depth, depth), inner, depth.to_s * (depth % 9)] }
[rows, nested, { rows:, nested: }, Array.new(2000) { it }].each do |object|
  p [30, 79, 200, 100_000].map { digest(PP.pp(object, +"", it)) }
end
