# Exact fractions and complex numbers.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [Rational(6, -4), Rational("1.25"), Rational("2/6"), Rational(0.5), "3/4x".to_r, 1.quo(3), 1/3r + 1, 1/3r * 0.5, (2/3r)**-2] }
show { [(7/2r).round, (7/2r).round(half: :down), (-7/2r).floor, (22/7r).round(2), (7/2r).divmod(1), 1/2r == 0.5, 1 < 3/2r] }
show { Rational(1, 0) }
show { Rational("x") }
show { [Complex(1, 2) * 3i, Complex(1, 2) / Complex(3, 4), Complex(3, 4).abs, 2i**2, Complex("1.5-2i"), "i".to_c, Complex(1, -0.0).to_s] }
show { Complex(1, 2).to_i }
show { [1/6r + 1/3r, 1/2r - 1/2r, 5/12r + -7/18r, (1..30).sum { Rational(1, it) }] }
