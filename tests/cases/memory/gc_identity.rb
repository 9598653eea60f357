# Identity is independent of address: object_id, the default #hash and identity
# hashes give the same answers after objects have grown and the heap is compacted.
class Node; end

def sample(i)
  case i % 6
  when 0 then Node.new
  when 1 then +"same"
  when 2 then []
  when 3 then {}
  when 4 then -> { i }
  else Class.new
  end
end

objects = Array.new(12_000) { |i| sample(i) }.select.with_index { |_, i| i % 7 == 0 }
ids = objects.map(&:object_id)
nodes = objects.grep(Node)
hashes = nodes.map(&:hash)
by_identity = {}.compare_by_identity
objects.each_with_index { |object, i| by_identity[object] = i }
by_node = nodes.each_with_index.to_h
by_pair = nodes.each_with_index.to_h { |node, i| [[node, Node], i] }
small = { nodes[0] => :first, nodes[-1] => :last }

3.times do |round|
  objects.grep(String).each { it << "x" * 90 }
  objects.grep(Array).each { it.concat([0] * 9) }
  nodes.each { |node| 4.times { |i| node.instance_variable_set("@r#{round}_#{i}", i) } }
  GC.compact
  puts "round #{round}"
  puts "  object_id: #{objects.map(&:object_id) == ids}, hash: #{nodes.map(&:hash) == hashes}"
  puts "  identity keys found: #{objects.each_with_index.count { |object, i| by_identity[object] == i }}"
  puts "  plain keys found: #{nodes.each_with_index.count { |node, i| by_node[node] == i && by_pair[[node, Node]] == i }}"
  puts "  small hash: #{small.values_at(nodes[0], nodes[-1], nodes[1])}"
end

newcomers = Array.new(5000) { Node.new }
puts "ids are unique: #{ids.uniq.size == ids.size}, reused: #{(newcomers.map(&:object_id) & ids).size}"
puts "newcomers found as keys: #{newcomers.count { by_identity.key?(it) || by_node.key?(it) }}"
puts "copies get their own id: #{nodes.none? { it.clone.object_id == it.object_id }}"
puts "a frozen object gets a stable id: #{Node.new.freeze.then { |n| id = n.object_id; GC.compact; id == n.object_id }}"

# gc-stress: 13
# switches: all
