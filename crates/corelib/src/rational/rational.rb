# Rational: a fraction in lowest terms, with a positive denominator.
class Rational
  def self.__make(numerator, denominator) = __blank.__fill(numerator, denominator)

  # Only a redefined method of Integer's can bring another denominator here. Rust divides by it unchecked.
  def __fill(numerator, denominator)
    raise ZeroDivisionError, "divided by 0" unless denominator > 0

    @numerator = numerator
    @denominator = denominator
    __freeze_self
  end

  def numerator = @numerator
  def denominator = @denominator

  def +(other)
    case other
    when Integer then Rational.__make(@numerator + other * @denominator, @denominator)
    when Rational then __add(other.numerator, other.denominator)
    when Float then to_f + other
    else __coerced(:+, other)
    end
  end

  # Only a factor that the denominators share can cancel, so the search for one stays among small numbers.
  def __add(numerator, denominator)
    shared = @denominator.gcd(denominator)
    sum = @numerator * (denominator / shared) + numerator * (@denominator / shared)
    cancelled = sum.gcd(shared)
    Rational.__make(sum / cancelled, @denominator / shared * (denominator / cancelled))
  end

  def -(other) = Integer === other || Rational === other || Float === other ? self + -other : __coerced(:-, other)
  def -@ = Rational.__make(-@numerator, @denominator)

  def *(other)
    case other
    when Integer, Rational then __rational(@numerator * other.numerator, @denominator * other.denominator)
    when Float then to_f * other
    else __coerced(:*, other)
    end
  end

  def /(other)
    case other
    when Integer, Rational then __rational(@numerator * other.denominator, @denominator * other.numerator)
    when Float then to_f / other
    else __coerced(:/, other)
    end
  end
  alias quo /

  def fdiv(other) = other == 0 ? to_f / 0.0 : (self / other).to_f

  def **(other)
    other = other.numerator if Rational === other && other.denominator == 1
    case other
    when Integer
      return Rational.__make(@numerator**other, @denominator**other) if other >= 0

      __rational(@denominator**-other, @numerator**-other)
    when Rational then self == 1 ? self : self == 0 ? self**(other <=> 0) : to_f**other.to_f
    when Float then to_f**other
    else Complex === other && other == 0 ? 1.to_r : __coerced(:**, other)
    end
  end

  def <=>(other)
    case other
    when Integer, Rational then @numerator * other.denominator <=> other.numerator * @denominator
    when Float then to_f <=> other
    else __coerced_order(other)
    end
  end

  def ==(other)
    case other
    when Integer, Rational then @numerator == other.numerator && @denominator == other.denominator
    when Float then to_f == other
    else other.__send__(:==, self) ? true : false
    end
  end

  def coerce(other)
    case other
    when Integer, Rational then [other.to_r, self]
    when Float then [other, to_f]
    when Complex then other.imaginary.eql?(0) ? [Rational(other.real), self] : [other, to_c]
    else raise TypeError, "#{__class_name_of(other)} can't be coerced into Rational"
    end
  end

  def hash = [:rational, @numerator, @denominator].hash
  def positive? = @numerator > 0
  def negative? = @numerator < 0
  def abs = @numerator < 0 ? -self : self
  alias magnitude abs

  def floor(places = (whole = true)) = whole ? @numerator / @denominator : __at_places(places, &:floor)
  def ceil(places = (whole = true)) = whole ? -(-@numerator / @denominator) : __at_places(places, &:ceil)
  def truncate(places = (whole = true)) = whole ? to_i : __at_places(places, &:truncate)

  def round(places = (whole = true), half: :up)
    whole ? @numerator.__round_quotient(@denominator, half: half) : __at_places(places) { |n| n.round(half: half) }
  end

  def __at_places(places)
    raise TypeError, "not an integer" unless Integer === places

    scale = 10**places
    rounded = yield(self * scale).to_r / scale
    places < 1 ? rounded.to_i : rounded
  end

  def to_i = @numerator < 0 ? ceil : floor
  def to_f = @numerator.__fdiv_coprime(@denominator)
  def to_r = self
  def to_s = @numerator.to_s << "/#{@denominator}"
  def inspect = "(#{self})".force_encoding(Encoding::US_ASCII)

  def rationalize(tolerance = (exact = true))
    return __rationalize_roughly(tolerance.abs) if Float === tolerance && tolerance.finite?
    return self if exact || (margin = tolerance.abs.to_r) == 0

    shared = @denominator.gcd(margin.denominator)
    middle = @numerator.abs * (margin.denominator / shared)
    reach = margin.numerator * (@denominator / shared)
    unit = @denominator / shared * margin.denominator
    simplest = __simplest_between(middle - reach, unit, middle + reach, unit)
    negative? ? -simplest : simplest
  end

  # With a Float for the margin Ruby works in Floats throughout, which decides a bound that is nearly a simple fraction.
  def __rationalize_roughly(margin)
    low = abs - margin
    high = abs + margin
    return self if low == high

    wholes = []
    until (whole = low.ceil) < high
      wholes << (whole -= 1)
      low, high = 1 / (high - whole), 1 / (low - whole)
    end
    simplest = wholes.reverse.inject(whole.to_r) { |rest, earlier| earlier + 1 / rest }
    negative? ? -simplest : simplest
  end

  # The fraction with the smallest denominator in (low / low_unit)...(high / high_unit), by continued fractions.
  def __simplest_between(low, low_unit, high, high_unit)
    numerator = earlier_denominator = 1
    denominator = earlier_numerator = 0
    until (whole = -(-low / low_unit)) * high_unit < high
      whole -= 1
      numerator, earlier_numerator = whole * numerator + earlier_numerator, numerator
      denominator, earlier_denominator = whole * denominator + earlier_denominator, denominator
      low, low_unit, high, high_unit = high_unit, high - whole * high_unit, low_unit, low - whole * low_unit
    end
    Rational.__make(whole * numerator + earlier_numerator, whole * denominator + earlier_denominator)
  end

  private def marshal_dump = [@numerator, @denominator]
end
