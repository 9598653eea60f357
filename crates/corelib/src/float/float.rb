# Float's methods that are a line of arithmetic, and its exact value as a Rational.
class Float
  def to_f = self
  def zero? = self == 0.0
  def positive? = self > 0.0
  def negative? = self < 0.0
  def quo(other) = __send__(:/, other)
  alias fdiv quo

  def arg
    return self if nan?

    self < 0.0 || 1.0 / self < 0.0 ? Math::PI : 0
  end
  alias angle arg
  alias phase arg

  def numerator = finite? ? to_r.numerator : self
  def denominator = finite? ? to_r.denominator : 1

  def to_r
    mantissa, exponent = __decompose
    return Rational.__make(mantissa << exponent, 1) if exponent >= 0 || mantissa == 0

    twos = [(mantissa & -mantissa).bit_length - 1, -exponent].min
    Rational.__make(mantissa >> twos, 1 << (-exponent - twos))
  end

  def rationalize(tolerance = (closest = true))
    return to_r.rationalize(tolerance.abs.to_f) unless closest

    mantissa, exponent = __decompose
    return to_r if mantissa == 0 || exponent >= 0

    to_r.rationalize(Rational.__make(1, 1 << (1 - exponent)))
  end

  # The integers for which self is mantissa * 2**exponent.
  def __decompose
    fraction, exponent = Math.frexp(self)
    [Math.ldexp(fraction, MANT_DIG).to_i, exponent - MANT_DIG]
  end
end
