# frozen_string_literal: true

# Sums, products and quotients. A `count` of digits that is zero leaves the choice to the thread's limit.
class BigDecimal
  def +@ = self
  def -@ = __ordinary? ? Make.finite(-@digits, @power) : Make.special(-@sign)
  def abs = @sign < 0 ? -self : self

  def +(other) = (number = __operand(other)) ? __sum(number, 0) : __coerced(:+, other)
  def -(other) = (number = __operand(other)) ? __sum(-number, 0) : __coerced(:-, other)
  def *(other) = (number = __operand(other)) ? __product(number).__with_digits(0) : __coerced(:*, other)
  def /(other) = (number = __operand(other)) ? __quotient(number, 0) : __coerced(:/, other)

  def add(other, count) = __to_digits_of(:+, other, count) { |number, digits| __sum(number, digits) }
  def sub(other, count) = __to_digits_of(:-, other, count) { |number, digits| __sum(-number, digits) }
  def mult(other, count) = __to_digits_of(:*, other, count) { |number, digits| __product(number).__with_digits(digits) }
  def quo(other, count = 0) = __to_digits_of(:quo, other, count) { |number, digits| __quotient(number, digits) }

  def div(other, count = nil)
    return __quo(other, count) if count

    __operand(other) ? __divmod(other)[0] : __coerced(:div, other)
  end

  def divmod(other)
    return __coerced(:divmod, other) unless (number = __operand(other))

    modulus = __modulo(number)
    is_undefined = number.nan? || (infinite? && number.infinite?)
    Settings.check(is_undefined ? SIGN_NaN : @sign * (number.sign <=> 0), EXCEPTION_ALL)
    return [modulus.equal?(self) ? 0 : -1, modulus] if __smaller_than?(number)

    [__aligned(number).then { |left, right| left / right }, modulus]
  end

  def %(other)
    return __coerced(:%, other) unless (number = __operand(other))

    rest = __remainder(number)
    rest.__ordinary? && (rest.sign < 0) != (number.sign < 0) ? rest.__exact_sum(number) : rest
  end
  alias modulo %

  def remainder(other)
    return __coerced(:remainder, other) unless (number = __operand(other))
    return Make.nan if nan? || number.nan?
    raise ZeroDivisionError, "divided by 0" if number.zero?
    return Make.nan if infinite?
    return self if __smaller_than?(number)

    left, right, power = __aligned(number)
    Make.finite(left.remainder(right), power)
  end

  %i[quo divmod modulo remainder].each { |name| alias_method :"__#{name}", name }

  def _decimal_shift(places) = __ordinary? ? Make.finite(@digits, @power + places) : self

  def __exact_sum(other)
    return Make.nan if nan? || other.nan? || (infinite? && @sign == -other.sign)
    return Make.special(infinite? ? @sign : other.sign) if infinite? || other.infinite?

    left, right, power = __aligned(other)
    Make.finite(left + right, power, @sign < 0 && other.sign < 0)
  end

  def __sum(other, count)
    count = Settings.current.limit if count == 0
    return __exact_sum(other) if count == 0

    large, small = exponent < other.exponent ? [other, self] : [self, other]
    # Far enough down, all that a term does is tip the rounding.
    floor = [large.__parts[1], large.exponent - count].min - 2
    small = Make.finite(small.sign <=> 0, floor) if __ordinary? && other.__ordinary? && small.exponent < floor
    large.__exact_sum(small).__with_digits(count)
  end

  def __product(other)
    is_negative = (@sign < 0) != (other.sign < 0)
    if finite? && other.finite?
      digits, power = other.__parts
      return Make.finite(@digits * digits, @power + power, is_negative)
    end
    nan? || other.nan? || zero? || other.zero? ? Make.nan : Make.infinity(is_negative)
  end

  def __quotient(other, count)
    return __special_quotient(other) unless __ordinary? && other.__ordinary?

    count = __usual_digits([precision, other.precision].max) if count == 0
    digits, power = other.__parts
    shift = other.n_significant_digits - @n_significant_digits
    dividend = shift > 0 ? @digits.abs * Make.ten_to(shift) : @digits.abs
    divisor = shift < 0 ? digits.abs * Make.ten_to(-shift) : digits.abs
    # They are now of one length, so their order tells how many places give `count` digits.
    places = dividend < divisor ? count : count - 1
    power = @power - power - shift - places
    __rounded_quotient(dividend * Make.ten_to(places), divisor, power, @sign != other.sign, Settings.current.rounding)
  end

  # The digits for an inexact result, when its operands have `count`.
  def __usual_digits(count)
    usual = [count, SPARE_DIGITS].max + SPARE_DIGITS
    Settings.current.limit.then { |limit| limit == 0 ? usual : [usual, limit].min }
  end

  def __smaller_than?(other) = zero? || other.infinite? || exponent < other.exponent

  def __special_quotient(other)
    is_negative = (@sign < 0) != (other.sign < 0)
    return Make.nan if nan? || other.nan? || (infinite? && other.infinite?)
    return Make.zero(is_negative) if other.infinite? || (zero? && !other.zero?)

    result = zero? ? Make.nan : Make.infinity(is_negative)
    raise ZeroDivisionError, "divided by 0" if finite? && Settings.current.exceptions.anybits?(EXCEPTION_ZERODIVIDE)

    result
  end

  def __to_digits_of(operator, other, count)
    count = Read.count(count)
    (number = __operand(other, count)) ? yield(number, count) : __coerced(operator, other)
  end
end
