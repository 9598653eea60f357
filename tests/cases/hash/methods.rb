# Hash's lookups, defaults and transformations.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

h = { a: 1, "b" => 2, 3 => nil, "c d": 4, "+": 5, a?: 6 }
show { h }
show { [h.fetch(3), h.fetch(:z, 0), h.fetch(:z) { it }, h.values_at(:a, :z), h.key(2), h.assoc("b"), h.value?(nil)] }
show { h.fetch(:z) }
show { [h.select { |_, v| v == 1 }, h.reject { |k, _| Symbol === k }, h.slice(:a, :z), h.except(:a).size, h.compact.size] }
show { [{ a: 1 }.merge({ a: 2 }, { b: 3 }) { |_, old, new| old + new }, { a: 1 }.invert, { a: [1] }.flatten] }
show { [{ a: 1 }.transform_values(&:succ), { a: 1, b: 2 }.transform_keys({ a: :x }, &:to_s), { a: 1 }.to_h { [_2, _1] }] }
show { { a: 1, b: 2 }.transform_keys!(&:succ) }
show { [{ a: 1 }.map { it }, { a: 1 }.map { |k, v| [v, k] }, { a: 2, b: 1 }.min_by { _2 }, { a: 1 }.sum { |_, v| v }] }
show { { a: 1 }.each(&->(k, v) { [k, v] }) }
show { Hash.new { |hash, key| hash[key] = key * 2 }.then { [it[2], it, it.default] } }
show { [Hash.new(5).dig(:a), Hash[[[1, 2]]], Hash[1, 2], Hash(nil), { a: 1 }.shift, %i[a].map(&{ a: 1 })] }
show { [{ a: 1, b: 2 } == { b: 2, a: 1 }, { a: 1 }.eql?({ a: 1.0 }), { a: 1 } < { a: 1, b: 2 }] }
show { {}.compare_by_identity.tap { |hash| 2.times { hash["k".dup] = 1 } }.size }
show { Hash.new(1).update(a: nil).compact.then { [it, it.default] } }
