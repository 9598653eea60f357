# frozen_string_literal: true

name = "x"
p "a".frozen?, "a#{name}".frozen?, "a" "b", :"a#{name}", %w[a b], %I[a #{name}], ?a, __LINE__, __ENCODING__
p(-2**2, -2147483649, 2**62, 4611686018427387904, -18446744073709551616, 0b11, 1e3, (1..), (nil...2.5))
puts <<~ONE, <<~'TWO'
  #{name}
    #{1 + 1}
ONE
  #{name}
TWO
p Array.new(2) { /a#{it}/o }, Array.new(2) { /a/ }.uniq(&:object_id).size
/(?<year>\d+)-(?<month>\d+)/ =~ "on 2024-05!"
p year, month
p [$`, $&, $', $+, $1, $3]
