# gc-stress: 13
# Long arrays and hashes whose elements change places, while the objects in them move.
Item = Struct.new(:id, :label)

def item(id) = Item.new(id, "item #{id}")
def intact?(items) = items.all? { it.label == "item #{it.id}" }
def digest(items) = items.inject(0) { |sum, item| (sum * 31 + item.id) % 1_000_003 }

queue, list, shuffled = Array.new(3) { |part| Array.new(200) { item(part * 1000 + it) } }
fallback = item(-1)
recent = Hash.new(fallback).merge!((0...150).to_h { [it, item(it)] })
by_object = list.to_h { [it, it.id] }.compare_by_identity
queue.instance_variable_set(:@owner, item(-2))
ids = list.map(&:object_id)
originals = list.map(&:itself)

900.times do |turn|
  queue.push(queue.shift(17).rotate).flatten!
  queue.unshift(queue.pop)
  list.delete_at(turn % 7)
  list.insert(100 + turn % 50, item(5000 + turn))
  shuffled.rotate!(turn) if turn % 40 == 0
  shuffled.slice!(3, 20).each { shuffled << it }
  40.times { recent[(turn * 7 + it) % 150] = recent.delete((turn * 7 + it) % 150) }
  raise "lost at #{turn}" unless turn % 10 != 0 || [queue, list, shuffled, recent.values].all? { intact?(it) }
end

p [queue, list, shuffled, recent.values].map { digest(it) }
p recent[:none].equal?(fallback), queue.instance_variable_get(:@owner)
p originals.map(&:object_id) == ids, originals.all? { by_object[it] == it.id }
