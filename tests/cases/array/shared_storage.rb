# A long array shares its elements with its slices and copies. No change to one may show in another.
# gc-stress: 101
def fresh = Array.new(600) { "item #{it}" }

SHARERS = {
  dup: ->(list) { list.dup }, rest: ->(list) { list[1..] }, drop: ->(list) { list.drop(100) },
  take: ->(list) { list.take(400) }, replace: ->(list) { [1].replace(list) },
  splat: ->(list) { (_, *rest = list) && rest }, pattern: ->(list) { (list in [_, *rest]) && rest },
  twice: ->(list) { list.dup[50, 500].last(300) }
}.freeze
CHANGES = [
  ->(list) { list[3] = :new }, ->(list) { list << :new }, ->(list) { list.pop && list.push(:new) },
  ->(list) { list.shift && list.unshift(:new) }, ->(list) { list.shift(250) }, ->(list) { list.pop(290) },
  ->(list) { list.insert(7, 1, 2) }, ->(list) { list.delete_at(9) }, ->(list) { list[2, 200] = [1] },
  ->(list) { list.fill(0, 5, 5) }, ->(list) { list.reverse! }, ->(list) { list.sort! }, ->(list) { list.clear },
  ->(list) { list.map!(&:size) }, ->(list) { list.concat(list) }, ->(list) { list[700] = :far },
  ->(list) { list.reject! { it.end_with?("1") } }, ->(list) { list.replace(list.drop(3)) }
].freeze

# The same elements, in storage of its own.
def apart(list) = list.map(&:itself)

SHARERS.each do |name, share|
  agreements = CHANGES.product([0, 1]).count do |change, side|
    source = fresh
    pair = [source, share.call(source)]
    expected = pair.map { apart(it) }
    change.call(pair[side])
    change.call(expected[side])
    pair == expected
  end
  puts "#{name}: #{agreements}"
end

# A slice outlives its source, a collection and a compaction.
part = fresh[200..]
GC.start
GC.compact
p part.first, part.last, part.size

# Compiled stores and pushes meet arrays that share.
list = Array.new(200, 0)
snapshots = Array.new(150) do |round|
  list[round] = round + 1
  list << round
  list.dup
end
p snapshots.sum(&:sum), snapshots.first.size

frozen = fresh.freeze
copy = frozen.dup
copy[0] = :changed
p frozen[0], copy.frozen?
