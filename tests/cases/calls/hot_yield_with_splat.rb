# A hot `yield(*values)` binds as a cold one does, whatever the length and the block.
def spread(values) = yield(*values)
def spread_after(values) = yield(0, *values)
def spread_with_keyword(values) = yield(*values, key: 1)

FLAGGED = Hash.ruby2_keywords_hash({ key: 2 })
LISTS = [[], [1], [[1, 2]], [1, 2], [1, 2, 3]].freeze
def outcomes(values)
  [spread(values) { |a| a }, spread(values) { |a, b| [a, b] }, spread(values) { |*all, **keys| [all, keys] },
   spread(values, &->(*all) { all }), spread_after(values) { |a, (b, c)| [a, b, c] },
   spread_with_keyword(values) { |*all, key:| [all, key] }, spread(values) { break :left }]
end

cold = LISTS.map { outcomes(it) }
p(Array.new(400) { LISTS.map { outcomes(it) } }.all?(cold))
[*LISTS, [1, FLAGGED], [*1..9], nil].each { p outcomes(it) }
