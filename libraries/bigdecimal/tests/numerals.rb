require "bigdecimal"
require "bigdecimal/util"

["1_000.5_0", " -0 ", "+.5e-3", "1d2", "12_", "1__2", "1e", "1.5x", "", " NaN ", "-Infinity", "1#{"0" * 99}", "9" * 70].each do |text|
  p [BigDecimal(text, exception: false), text.to_d, text.to_d.n_significant_digits]
end
p [%w[1 3], %w[-2 3], %w[19.99 8], %w[100 -0.001], %w[7 7], %w[1 98765432109876543210]].map { |a, b| a.to_d.div(b.to_d, 12) }
p %i[up down half_up half_even ceiling floor].map { |mode| %w[2.5 -2.5 0.004].map { _1.to_d.round(0, mode).to_i } }
p %w[0 -0.5 12.9 -12.9 1e30].map { [_1.to_d.to_i, _1.to_d < 1, _1.to_d >= 12.9.to_d] }, BigDecimal("NaN") < 1
# gc-stress: 20
