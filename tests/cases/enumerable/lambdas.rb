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
