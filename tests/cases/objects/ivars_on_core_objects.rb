# One ivar read or write site works on strings, arrays, hashes, procs and classes.
# Their ivars survive growth and compaction, follow dup, and are not passed to slices or newcomers.
module Noted
  def note = @note
  def note=(value)
    @note = value
  end
end
Object.include(Noted)

Pair = Struct.new(:left, :right)
def hosts = [Object.new, +"text", [1], { a: 1 }, Pair.new(1, 2), proc {}, RuntimeError.new, Class.new, Module.new]

kept = Array.new(60) do |round|
  hosts.each { it.note = "garbage" }
  hosts.each_with_index { |host, i| host.note = "note #{round}.#{i}" }
end
intact = -> { kept.each_with_index.all? { |row, round| row.map(&:note) == Array.new(9) { |i| "note #{round}.#{i}" } } }
puts "set: #{intact.call}"

kept.each_with_index do |(_, text, list, table), round|
  text << "x" * (round * 10)
  list.concat([*1..round])
  round.times { |i| table[i] = i }
end
GC.compact
puts "after growth and compaction: #{intact.call}"
puts "newcomers: #{Array.new(200) { hosts.map(&:note) }.flatten.uniq}"

row = kept.last
_, text, list, table, pair = row
klass = row[7]
puts "dup: #{row.map { it.dup.note }}"
puts "derived: #{[text[0..], text + "", list[0..], list + [], table.select { true }].map(&:note)}"
puts "subclass and instance: #{[Class.new(klass).note, klass.new.note]}"
puts "struct members: #{pair.to_a} #{pair.instance_variables}"

text.replace("short")
list.clear
table.clear
GC.compact
puts "after shrinking: #{[text, list, table].map { [it, it.note] }}"

[1, 2.5, :symbol, nil, 1..2, text.freeze, klass.freeze].each do |value|
  value.note = 1
rescue FrozenError
  puts "frozen #{value.class}: #{value.note.inspect}"
end

# gc-stress: 1
# switches: all
