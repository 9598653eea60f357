# Complex: a pair of real numbers.
class Complex
  def self.__make(real, imaginary) = __blank.__fill(real, imaginary)

  def __fill(real, imaginary)
    @real = real
    @imaginary = imaginary
    __freeze_self
  end

  def real = @real
  def imaginary = @imaginary
  alias imag imaginary
  def rectangular = [@real, @imaginary]
  alias rect rectangular
  def polar = [abs, arg]
  def real? = false
  def finite? = @real.finite? && @imaginary.finite?
  def infinite? = (1 if @real.infinite? || @imaginary.infinite?)

  def abs
    return @real.abs if @imaginary.eql?(0)

    @real.eql?(0) ? @imaginary.abs : Math.hypot(@real.to_f, @imaginary.to_f)
  end
  alias magnitude abs

  def abs2 = @real * @real + @imaginary * @imaginary
  def arg = Math.atan2(@imaginary.to_f, @real.to_f)
  alias angle arg
  alias phase arg
  def conjugate = Complex.__make(@real, -@imaginary)
  alias conj conjugate
  def -@ = Complex.__make(-@real, -@imaginary)

  def __scalar?(other) = Numeric === other && other.real?

  # An exact zero adds nothing, so a negative zero keeps its sign, and with it its side of a branch cut.
  def __sum(left, right) = __identical?(left, 0) ? right : __identical?(right, 0) ? left : left + right

  def +(other)
    return Complex.__make(__sum(@real, other.real), __sum(@imaginary, other.imaginary)) if Complex === other

    __scalar?(other) ? Complex.__make(__sum(@real, other), @imaginary) : __coerced(:+, other)
  end

  def -(other)
    return Complex.__make(@real - other.real, @imaginary - other.imaginary) if Complex === other

    __scalar?(other) ? Complex.__make(@real - other, @imaginary) : __coerced(:-, other)
  end

  def *(other)
    return __scalar?(other) ? Complex.__make(@real * other, @imaginary * other) : __coerced(:*, other) unless Complex === other

    real = @real * other.real - @imaginary * other.imaginary
    imaginary = __sum(@real * other.imaginary, @imaginary * other.real)
    return Complex.__make(real, imaginary) unless (Float === real && real.nan?) || (Float === imaginary && imaginary.nan?)

    real, imaginary = other.rectangular
    Complex.__make(__times(@real, real) - __times(@imaginary, imaginary),
                   __sum(__times(@real, imaginary), __times(@imaginary, real)))
  end

  # A product in which zero times infinity is zero.
  def __times(left, right)
    left = (left <=> 0).to_f if Float === left && left.infinite? && right == 0
    right = (right <=> 0).to_f if Float === right && right.infinite? && left == 0
    left * right
  end

  def /(other) = __divide(:quo, other)
  alias quo /
  def fdiv(other) = __divide(:fdiv, other)

  def __divide(operator, other)
    return __coerced(operator, other) unless Complex === other || __scalar?(other)

    *parts, divisor = Complex === other ? __scaled_quotient(operator, *other.rectangular) : [@real, @imaginary, other]
    Complex.__make(*parts.map { |part| __simplify(part.__send__(operator, divisor)) })
  end

  # The two parts of a quotient and their real divisor, by Smith's method: it squares no part, so floats do not overflow.
  def __scaled_quotient(operator, real, imaginary)
    if real.abs > imaginary.abs
      ratio = imaginary.__send__(operator, real)
      [__sum(@real, @imaginary * ratio), @imaginary - @real * ratio, real * (1 + ratio * ratio)]
    else
      ratio = real.__send__(operator, imaginary)
      [__sum(@real * ratio, @imaginary), @imaginary * ratio - @real, imaginary * (1 + ratio * ratio)]
    end
  end

  def __simplify(number) = Rational === number && number.denominator == 1 ? number.numerator : number

  def **(other)
    return Complex.__make(1, 0) if __simplify(other).eql?(0) || (Complex === other && other == 0)

    other = __simplify(Complex === other && other.imaginary.eql?(0) ? other.real : other)
    return __whole_power(other) if Integer === other && other.bit_length < 63
    return Complex.polar(abs**other, arg * other) if __scalar?(other)
    return __coerced(:**, other) unless Complex === other

    log = Math.log(abs)
    Complex.polar(Math.exp(log * other.real - arg * other.imaginary), arg * other.real + log * other.imaginary)
  end

  def __whole_power(count)
    return self if count == 1
    return __pointing(@real**count, 0) if @imaginary == 0
    return __pointing(@imaginary**count, 2 * count) if @real == 0
    return count > 0 ? __power(count) : (1.to_r / self)**-count unless @real.abs == @imaginary.abs

    size = (2 * @real * @real)**(count / 2)
    __pointing(count.odd? ? size * @real : size, @real == @imaginary ? count : -count)
  end

  # The number on an axis or a diagonal, so many eighths of a turn round, whose parts are zero or of that `size`.
  def __pointing(size, eighths)
    zero = Float === size ? 0.0 : size * 0
    sines = [zero, size, size, size, zero, -size, -size, -size]
    Complex.__make(sines[(eighths + 2) % 8], sines[eighths % 8])
  end

  # The order of the products decides the last digit.
  def __power(count)
    result = square = self
    count -= 1
    while count > 0
      result *= square if count.odd?
      square = square.__square if (count >>= 1) > 0
    end
    result
  end

  def __square = Complex.__make(@real * @real - @imaginary * @imaginary, 2 * @real * @imaginary)

  def ==(other)
    return @real == other.real && @imaginary == other.imaginary ? true : false if Complex === other

    (__scalar?(other) ? @real == other && @imaginary == 0 : other.__send__(:==, self)) ? true : false
  end

  def <=>(other)
    return unless @imaginary == 0 && Numeric === other
    return (@real <=> other.real if other.imaginary == 0) if Complex === other

    @real <=> other if other.real?
  end

  def eql?(other) = Complex === other && rectangular.map(&:class) == other.rectangular.map(&:class) && self == other

  def hash = [:complex, @real, @imaginary].hash

  def coerce(other)
    return [other, self] if Complex === other
    raise TypeError, "#{__class_name_of(other)} can't be coerced into Complex" unless __scalar?(other)

    [Complex.__make(other, 0), self]
  end

  def denominator = @real.denominator.lcm(@imaginary.denominator)
  def numerator = Complex.__make(*rectangular.map { |part| part.numerator * (denominator / part.denominator) })

  def to_c = self
  def to_i = __as_real("Integer").to_i
  def to_f = __as_real("Float").to_f
  def to_r = (@imaginary.eql?(0.0) ? @real : __as_real("Rational")).to_r
  def rationalize(*tolerance) = __as_real("Rational").rationalize(*tolerance)

  def __as_real(target)
    Float === @imaginary || @imaginary != 0 ? raise(RangeError, "can't convert #{self} into #{target}") : @real
  end

  def to_s = __format(&:to_s)
  def inspect = "(#{__format(&:inspect)})"

  def __format
    negative = Float === @imaginary ? @imaginary < 0 || 1 / @imaginary < 0 : @imaginary < 0
    size = yield @imaginary.abs
    "#{yield @real}#{negative ? "-" : "+"}#{size}#{"*" unless size.end_with?(*"0123456789".chars)}i"
  end

  private def marshal_dump = rectangular
end
