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

class Integer
  def %(other) = :modulo
  def &(other) = :mask
end
modulo, mask = quotients(9).last, masks(9).first
$stdout.write "#{modulo} #{mask}\n"
