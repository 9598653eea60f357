# Structures that contain themselves can be printed, compared and hashed. The record of what
# is being visited survives compaction, is cleared by an exception, and ignores mere repeats.
Person = Struct.new(:name, :friend)

def ring = [1].tap { it << it }
def registry = { id: 1 }.tap { it[:root] = it }
def friends = Person.new("a").tap { it.friend = Person.new("b", it) }

puts "array: #{ring.inspect}"
puts "hash: #{registry.inspect}"
puts "struct: #{friends.inspect}"
puts "mixed: #{[].tap { |list| list << { list: } }.inspect}"

shared = [0]
puts "repeated, not cyclic: #{[shared, shared, { a: shared }].inspect} #{[shared, [shared]].flatten}"

puts "==: #{[ring == ring, registry == registry, friends == friends, ring == [1, [2]]]}"
puts "eql? and <=>: #{[ring.eql?(ring), ring <=> ring]}"
puts "hash codes agree: #{[ring.hash == ring.hash, registry.hash == registry.hash]}"
puts "as a key: #{{ ring => :found }[ring]}, uniq: #{[ring, ring].uniq.size}"
puts "flatten: #{(ring.flatten rescue $!.message)}"
puts "join: #{(ring.join rescue $!.message)}"

class Moody
  attr_accessor :broken

  def inspect
    raise IOError, "cannot print" if broken
    GC.compact
    "moody"
  end
end

moody = Moody.new
outer = [[moody]]
outer[0] << outer
puts "compaction midway: #{outer.inspect}"
moody.broken = true
puts "error midway: #{(outer.inspect rescue $!.message)}"
moody.broken = false
puts "after the error: #{outer.inspect}"

# gc-stress: 1
