require "digest"

random = Random.new(3)
cases = Array.new(500) { [random.rand(-9999..9999) / 100.0, [0.1, 0.01, 0.05, 0.001].sample(random:)] }
p 51.1.rationalize(0.1), 0.59r.rationalize(0.01), 311.9.rationalize(1r / 10), 0.3.rationalize(1e-30)
puts Digest::MD5.hexdigest(cases.map { |number, margin| number.rationalize(margin) }.inspect)

p (10**310).fdiv(2.5e300), (10**310).fdiv(-1e15), -7.remainder(Float::INFINITY)
p Complex(35.75, 36.35)**7, Complex(1, 2)**10, Complex(0.0, 0.0)**2, Complex(0, 0)**-0.5, 2**Complex(0.0, 0.0)
p((Complex(0, 0)**-1 rescue $!.class), 2 * Complex(2, 1.5))

p ["1.", "1.e2", "1/2.5", "1.5+2.i", "\0007", " 7"].map(&:to_c), "\0007".to_r, "\t7".to_r
p(["1.", "1/2.5", "1/2", "1.5e1"].map { Complex(_1, exception: false) })

p (0.0..0.3).step(0.1).last, (0.0..1.0).step(0.1).last(3), (1...10).step(3).last(5)
p 10.step(1, -3).last(2), (5..1).step(2).last(2), 1.step(nil, Float::INFINITY).size
p [1].fill(9, 3, 0), [1].fill(9, 3..1), [1].fill(3, 0) { 9 }, [1].fill(9, 3, -1), [1].fill(9, 3)
