# frozen_string_literal: true

# Rounding to some places or some digits, and the conversions to other numbers.
class BigDecimal
  def round(places = (whole = true), mode = (unsaid = true))
    return __at_place(0, Settings.rounding(places)) if places.is_a?(Hash)

    places = whole ? 0 : Read.integer(places)
    rounded = __at_place(places, unsaid ? Settings.current.rounding : Settings.rounding(mode))
    unsaid && places < 1 ? rounded.to_i : rounded
  end

  def floor(places = (whole = true)) = __toward(ROUND_FLOOR, places, whole)
  def ceil(places = (whole = true)) = __toward(ROUND_CEILING, places, whole)
  def truncate(places = (whole = true)) = __toward(ROUND_DOWN, places, whole)
  def fix = __at_place(0, ROUND_DOWN)

  def frac
    return self if !__ordinary? || exponent <= 0

    Make.finite(@power < 0 ? @digits.remainder(10**-@power) : 0, @power, @sign < 0)
  end

  def to_i
    Settings.check(@sign, EXCEPTION_ALL) unless __ordinary?
    return @digits * Make.ten_to(@power) if @power >= 0

    exponent > 0 ? (@digits.abs / Make.ten_to(-@power)) * (@sign <=> 0) : 0
  end
  alias to_int to_i

  def to_r
    Settings.check(@sign, EXCEPTION_ALL)
    @power < 0 ? Rational(@digits, 10**-@power) : Rational(to_i)
  end

  def to_f
    return nan? ? Float::NAN : (@sign <=> 0) * (zero? ? 0.0 : Float::INFINITY) unless __ordinary?

    float = "#{@digits}e#{@power}".to_f
    lost = (float.infinite? && EXCEPTION_OVERFLOW) || (float == 0 && EXCEPTION_UNDERFLOW)
    raise FloatDomainError, "BigDecimal to Float conversion" if lost && Settings.current.exceptions.anybits?(lost)

    float
  end

  # Rounded to `count` digits, or to the thread's limit if that is zero.
  def __with_digits(count)
    settings = Settings.current
    count = settings.limit if count == 0
    count == 0 ? self : __at_place(count - exponent, settings.rounding)
  end

  # Rounded to a multiple of `10**-places`.
  def __at_place(places, mode)
    Settings.check(@sign) unless __ordinary?
    return self if !__ordinary? || (dropped = -places - @power) <= 0

    # Ruby keeps digits in groups of nine, and sees nothing to round up before the first group.
    mode = ROUND_DOWN if mode == ROUND_UP && places + (9 * exponent.ceildiv(9)) < 0
    unit = Make.ten_to(dropped > @n_significant_digits ? @n_significant_digits + 1 : dropped)
    __rounded_quotient(@digits.abs, unit, -places, @sign < 0, mode)
  end

  # `dividend / divisor`, both positive, rounded to a whole number of `10**power`.
  def __rounded_quotient(dividend, divisor, power, is_negative, mode)
    kept = dividend / divisor
    rest = dividend - (kept * divisor)
    kept += 1 if rest != 0 && __goes_outward?(mode, is_negative, kept, (rest * 2) <=> divisor)
    Make.finite(is_negative ? -kept : kept, power, is_negative)
  end

  def __toward(mode, places, is_whole) = is_whole ? __at_place(0, mode).to_i : __at_place(Read.integer(places), mode)

  # `half` is how the dropped digits, which are not zero, compare with half a unit.
  def __goes_outward?(mode, is_negative, kept, half)
    case mode
    when ROUND_HALF_UP then half >= 0
    when ROUND_HALF_DOWN then half > 0
    when ROUND_HALF_EVEN then half > 0 || (half == 0 && kept.odd?)
    when ROUND_CEILING then !is_negative
    when ROUND_FLOOR then is_negative
    else mode == ROUND_UP
    end
  end
end
