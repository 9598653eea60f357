def show
  p yield
rescue ArgumentError => e
  p e
end

two = ->(_key, value) { value == 2 }
show { { a: 1, b: 2 }.find(&two) }
show { %w[a b c].each_with_index.find(&two) }
show { { a: 2 }.any?(&two) }
show { Struct.new(:a).new(2).each_pair(&two) }

(1..2).zip { |item| p item }
[[1, 2]].each.zip { |first, second| p [first, second] }
(1..2).zip([3]) { |row| p row }
(1..2).zip([3], &->(first, second) { p [second, first] })
[1].zip([2], &->(a, b) { p [b, a] })
[1].zip([2], &->(row) { p row })

# A hash's enumerators give a lambda of two parameters the key and the value, as the hash does.
pairs = { 1 => 2, 3 => 4 }
[pairs.each, pairs.each_pair, pairs.to_enum].each do |source|
  p source.find(&->(key, value) { key + value == 7 }), source.map(&->(key, value) { key + value })
  p source.find(&->(pair) { pair == [1, 2] }), source.map(&->(pair) { pair })
end
p pairs.lazy.find(&->(key, _) { key == 3 })
