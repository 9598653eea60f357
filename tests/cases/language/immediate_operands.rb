# Operators whose right side is a small literal.
def quotients(n) = [n / 1, n / 2, n / 7, n / 64, n / -2, n % 1, n % 2, n % 7, n % 64, n % -8]
def masks(n) = [n & 1, n & 255, n & -2, n & 0]

[0, 5, -5, 127, -128, 2**62 - 1, -2**62, 2**70 + 3].each { p quotients(it), masks(it) }
p quotients(7.5), quotients(-7r / 2), "%03d" % 7, true & 1, nil & 1
[-> { it / 0 }, -> { it % 0 }].each do |divide|
  p divide.(1.0)
  divide.(1)
rescue ZeroDivisionError => e
  p e
end
p (-2**62).then { it / -1 }

# Runs of literals are loaded together, but never across a branch.
Base = Struct.new(:a, :b, :c, :d, :e)
class Fixed < Base
  def initialize = super(1, -2, 3, 32_767, -32_768)
end
p Array.new(3) { Fixed.new.to_a }, [1, 2], [1, 2, 3], [1, 32_768, 3, 4, -32_769, 6, 7, 8, 9, 10]
p [true, false].map { [1, it ? 2 : 3, 4, 5, (6 if it), 7] }

class Integer
  def %(other) = :modulo
  def &(other) = :mask
end
modulo, mask = quotients(9).last, masks(9).first
$stdout.write "#{modulo} #{mask}\n"
