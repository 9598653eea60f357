require "bigdecimal"
require "bigdecimal/util"

def show
  p yield
rescue StandardError => e
  p e
end

p(%w[1_000.50 .5 1. -1d-2 1e 1__0 NaN -Infinity -0 1e99999999999999999999].map { [BigDecimal(_1, exception: false), _1.to_d] })
p BigDecimal(0.1), (0.1 + 0.2).to_d, BigDecimal(2.675, 3), BigDecimal(1 / 3r, 5), 10.to_d, nil.to_d
[-> { BigDecimal("x") }, -> { BigDecimal(1 / 3r) }, -> { BigDecimal(nil) }, -> { BigDecimal(0.1, 17) }].each { show(&_1) }

numbers = %w[19.99 -0.007 3e20 0 Infinity].map(&:to_d)
numbers.product(numbers) do |a, b|
  p [a + b, a - b, a * b, a / b, a <=> b, a.add(b, 3), a.div(b, 4)]
  show { [a % b, a.remainder(b), a.divmod(b)] }
end
p 1 - "0.1".to_d, 1.5 * "2".to_d, "1".to_d + (1 / 3r), 2 > "1.5".to_d, "1.0".to_d == 1, { "1.0".to_d => 1 }["1".to_d]
show { 1.to_d < nil }
show { 1.to_d + "1" }

%i[up down half_up half_down half_even ceiling floor].each { |mode| p(%w[2.5 -2.5 3.51].map { _1.to_d.round(0, mode).to_i }) }
x = "-1234567.89012".to_d
p x.round, x.round(2), x.round(-2), x.floor, x.ceil(1), x.truncate(3), x.fix, x.frac, x.to_f, x.to_r, x.split
p x.to_s, x.to_s("F"), x.abs.to_s("+3F"), x.precision_scale, x.exponent, x.to_digits, BigDecimal._load(x._dump)
p 2.to_d.sqrt(30), 2.to_d**100, 3.to_d**-2, 2.to_d**0.5, 3.to_d.power(50, 5), BigMath.log(2, 25), BigMath.exp(-1.5, 25)
p "1e1000000000".to_d.add(1, 5), "1e1000000000".to_d > 1, 2.to_d**(10**30)

BigDecimal.save_limit do
  BigDecimal.limit(3)
  p 2.to_d / 3, x * 1
end
BigDecimal.save_exception_mode do
  BigDecimal.mode(BigDecimal::EXCEPTION_ALL, true)
  show { BigDecimal("NaN") }
end
show { BigDecimal("Infinity").to_i }
