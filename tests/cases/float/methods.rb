# Printing and rounding floats.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [1.0, 0.1 + 0.2, 1e15, 1e16, 1.5e300, 0.0001, 0.00001, 5e-324, -0.0, 1 / 0.0, 0 / 0.0, 123_456_789.123] }
show { [2.5.round, -2.5.round, 2.5.round(half: :even), 2.5.round(half: :down), 2.675.round(2), 5.015.round(2), 1234.5.round(-2)] }
show { [0.29.floor(2), 291.39999999999998.floor(6), 3.14159.ceil(3), -3.14159.truncate(3), 1e20.floor, 0.1.round(20)] }
show { [7.5.divmod(-2), -7.5 % 2, 2.0**3, (-8.0)**0.5, 1.0.next_float, 0.5.to_r, 0.3.rationalize, 3.14.rationalize(0.01)] }
show { (0 / 0.0).to_i }
show { 1.5.round(half: :sideways) }
show { [Math.sqrt(9), Math.cbrt(27), Math.log(8, 2), Math.log2(2**2000), Math.hypot(3, 4), Math.gamma(5)] }
show { Math.sqrt(-1) }
show { Math.sin("1") }
