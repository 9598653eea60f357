p [[1000, 10], [125, 5], [243, 3], [8, 2], [2**100, 2], [10**400, 10], [0.25, 0.5]].map { Math.log(*it) }
p [[2, 1], [1, 1], [0, 1], [0, 0.5], [0, 0], [0.5, 0], [2, 0], [1, 0.5]].map { Math.log(*it) }

p Complex(1, 2) / Complex(3, 4), Complex(4, 2) / Complex(2, 1), Complex(1, 2).fdiv(Complex(3, 4))
p Complex(8.3, 1) / Complex(2, 8.3), Complex(0.1, 0.7) / Complex(-5.5, 0.3), Complex(1, 2.5) / Complex(3, 0)
p Complex(1e200, 1) / Complex(1e200, 1e200), Complex(1e-200, 0) / Complex(1e-200, 1e-200)
p Complex(1.0, 2) / Complex(0, 0.0), (Complex(1.0, 2) / Complex(0, 0) rescue $!)

p [[2, 0], [2, 0.0], [2, Math::PI], [2, Math::PI / 2], [0, 1], [0.0, 4], [2r]].map { Complex.polar(*it) }
p [[-3, 0], [0, -3], [3.0, 0], [3, 0.0], [1/2r, 0], [3, 4]].map { Complex(*it).abs }
