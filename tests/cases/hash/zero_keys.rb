# The two zeros are one key, in a small hash and a large one, and in compiled code.
zero = 0.0 * -1
p [0.0, zero].uniq, [zero, 0.0].tally, Set[0.0].include?(zero), 0.0.hash == zero.hash
p [-0.02, 0.02].map { _1.round(1) }.group_by(&:itself)
p({ [0.0] => 1 }[[zero]], { 0.0 => 1 } == { zero => 1 }, (0.0..1.0).hash == (zero..1.0).hash)

[3, 30].each do |size|
  table = (0...size).to_h { [_1.to_f, _1] }
  table[zero] = :replaced
  p [table.size, table[0.0], table.key?(zero), table.keys.first, table[0], table.delete(zero), table.size]
  p(5000.times.count { |round| { zero => 1 }.merge(table)[round.even? ? 0.0 : zero] })
end
p({}.compare_by_identity.tap { _1[0.0] = 1 }[zero])
