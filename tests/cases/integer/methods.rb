# Integer arithmetic, small and big.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

big = 2**70
show { [big + 1, big - big, big * -3, -big / 7, -big % 7, big.divmod(-9), (-7).remainder(3), 7.fdiv(2), 7.ceildiv(2)] }
show { [2**-2, 2**0.5, 0**0, 7.pow(100, 13), big.pow(3, 1001), Integer.sqrt(big + 5), 12.gcdlcm(18), (big**20).fdiv(big**19)] }
show { [1 << 64, -big >> 68, big & -1, ~big, -1[200], 0b1101[1, 2], 0b1101[1..], 255.bit_length, (-big).bit_length] }
show { [255.to_s(2), (-big).to_s(36), 1234.digits, 25.round(-1), 25.round(-1, half: :even), -25.floor(-1), 21.ceil(-1)] }
show { [big == big.to_f, big + 1 > big.to_f, 1 <=> "a", 1.coerce(2.5), 65.chr, 233.chr("UTF-8"), 5.clamp(..3)] }
show { 1 / 0 }
show { 1 + nil }
show { 1 < "a" }
show { 2**(2**64) }
show { 256.chr }
show { [3.times.to_a, 1.upto(3).size, 3.downto(1).to_a, 1.step(7, 3).to_a, 1.step(2, 0.5).to_a] }
