# What any number can do, given its own arithmetic and <=>.
class Numeric
  def coerce(other) = other.class == self.class ? [other, self] : [Float(other), Float(self)]
  def +@ = self
  def dup = self

  def clone(freeze: true)
    raise ArgumentError, "can't unfreeze #{self.class}" if freeze == false
    raise ArgumentError, "unexpected value for freeze: #{freeze.class}" unless freeze.nil? || freeze == true

    self
  end

  def -@
    zero, number = 0.__coerce_pair(self)
    zero - number
  end

  def <=>(other) = __equal?(self, other) ? 0 : nil
  def eql?(other) = __identical?(self.class, other.class) && __equal?(self, other)

  def singleton_method_added(name)
    singleton_class.remove_method(name)
    raise TypeError, "can't define singleton method \"#{name}\" for #{self.class}"
  end

  def integer? = false
  def real? = true
  def finite? = true
  def infinite? = nil
  def zero? = __equal?(self, 0)
  def nonzero? = __send__(:zero?) ? nil : self
  def positive? = self > 0 ? true : false
  def negative? = self < 0 ? true : false
  def abs = self < 0 ? -self : self
  alias magnitude abs

  def to_int = __send__(:to_i)
  def floor(*places) = Float(self).floor(*places)
  def ceil(*places) = Float(self).ceil(*places)
  def round(*places) = Float(self).round(*places)
  def truncate(*places) = Float(self).truncate(*places)

  def div(other)
    raise ZeroDivisionError, "divided by 0" if __equal?(0, other)

    __send__(:/, other).__send__(:floor)
  end

  def fdiv(other) = Float(self).__send__(:/, other)
  def %(other) = __send__(:-, other.__send__(:*, __send__(:div, other)))
  alias modulo %
  def divmod(other) = [__send__(:div, other), __send__(:%, other)]

  def remainder(other)
    dividend, divisor = Numeric === other ? [self, other] : __coerce_pair(other)
    modulus = dividend.__send__(:%, divisor)
    return modulus if __equal?(modulus, 0)
    return modulus unless (dividend < 0 && divisor > 0) || (dividend > 0 && divisor < 0)

    Float === divisor && divisor.infinite? ? dividend : modulus - divisor
  end

  def quo(other)
    return fdiv(other) if Float === other

    Rational.__convert(self) / other
  end

  def numerator = __send__(:to_r).numerator
  def denominator = __send__(:to_r).denominator

  def real = self
  def imaginary = 0
  alias imag imaginary
  def conjugate = self
  alias conj conjugate
  def abs2 = __send__(:*, self)
  def arg = self < 0 ? Math::PI : 0
  alias angle arg
  alias phase arg
  def rectangular = [self, 0]
  alias rect rectangular
  def polar = [abs, arg]
  def to_c = Complex.__make(self, 0)
  def i = Complex.__make(0, self)
end
