hash = { a: 1, b: nil, c: 2.0, d: 2, nil => :x }
p hash.key(2), hash.key(nil), hash.key(:x), hash.key(9), hash.value?(:x), hash.value?(9), { a: 1 }.value?(1.0)
p hash.invert, hash.compact, { a: 1 }.compact!

long = (1..400).to_h { [_1, (_1 if _1 % 100 == 0)] }
copy = long.dup
p long.compact!, copy.size, copy.key?(7), copy.merge(401 => 1).size, copy.key?(401)

a = Set.new(1..12)
b = Set.new(9..14)
p a - b, a & b, b & a, (a ^ b).sort, a ^ a, a.dup.then { _1.subtract(_1) }, a
p a.intersect?(b), b.intersect?(a), a.disjoint?(Set[0]), a.disjoint?(Set[])
words = Set[+"a", +"b"].compare_by_identity
p Set["a"] - words, (words - Set["a"]).compare_by_identity?

named = Module.new
names = (1..9).map { :"Name#{_1}" }.each { named.const_set(_1, 1) }
object = Object.new
names.each { object.instance_variable_set("@#{_1}", _1) }
names.values_at(0, 4, 2, 8, 6, 1).each do |name|
  named.send(:remove_const, name)
  object.remove_instance_variable("@#{name}")
  p named.constants.sort, object.instance_variables.map { object.instance_variable_get(_1) }
end
# gc-stress: 5
