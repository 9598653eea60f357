# Integers on both sides of the lengths at which another method takes over.
def brief(number) = [number.bit_length, number % 1_000_000_007]

[20, 45, 400, 1500, 3000, 70_000].each do |exponent|
  a = (7**exponent) + 12_345
  b = -(3**exponent) - 2
  p [a * a, a * b, *(a * a).divmod(b), Integer.sqrt(a), (a * 91).gcd(b * 91), a.to_s.to_i, a.to_s(36).to_i(36)].map { brief(_1) }
  p a.digits(10).sum, a.digits(100).sum, [a, a + 1, b, 1, -1].map { brief(b.pow(37, _1)) } if exponent < 5000
end

p [0, 15, 25, -25, 149, (2**62) - 1].map { [_1.round(-1), _1.round(-1, half: :even), _1.floor(-2), _1.ceil(-18)] }
p [[0, 5], [-12, 18], [-(2**62), -(2**62)], [(2**62) - 1, 6]].map { |a, b| [a.gcd(b), a.lcm(b)] }
p 0.0.to_r, -0.375.to_r, 1e20.to_r, 3.14159.rationalize(0.001), -0.3.rationalize, 0.1.rationalize(1), "1.25e-1".to_r
