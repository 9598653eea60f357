# An exact zero leaves a negative one alone, and powers on the axes and diagonals are exact.
below = Complex(-1, -0.0)
p below + 0i, (1.5 + below).arg, -0.0 + Complex(0, 0), Complex(0, -2) * Complex(0.0, 0), 1r / 2 * Complex(1, -0.0)
p Complex(1, 0) / Complex(-0.0, 1), Complex(0, 0).fdiv(Complex(0, -2))

bases = [Complex(-2, 0.0), Complex(-2.5, 0), Complex(0.0, 1r / 2), Complex(0, -2.5), Complex(2, 2), Complex(1.5, -1.5)]
bases.each { |base| p([-3, -2, -1, 1, 2, 3, 4, 5].map { |count| base**count }) }

p Complex(-2, 0)**1.5, Complex.polar(2, Math::PI * 1.5), Complex(1, 2)**Complex(0.0, 0), (1r / 2)**Complex(0, 0)
p Complex(0, 0)**Complex(2, 1), Complex(0, 0)**Complex(0, 1), Complex(0.0, 0.0)**-1
begin
  Complex(0, 0.0)**-2
rescue ZeroDivisionError => e
  p e
end
p Complex(Float::INFINITY, 0) * Complex(Float::INFINITY, 0), Complex(-Float::INFINITY, 0) * Complex(1, 0.0)
