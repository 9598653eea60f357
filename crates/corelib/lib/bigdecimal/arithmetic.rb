# frozen_string_literal: true

# Sums, products and quotients. A `count` of digits that is zero leaves the choice to the thread's limit.
class BigDecimal
  def +@ = self
  def -@ = ordinary? ? Make.finite(-@digits, @power) : Make.special(-@sign)
  def abs = @sign < 0 ? -self : self

  def +(other) = (number = operand(other)) ? sum(number, 0) : coerced(:+, other)
  def -(other) = (number = operand(other)) ? sum(-number, 0) : coerced(:-, other)
  def *(other) = (number = operand(other)) ? product(number).with_digits(0) : coerced(:*, other)
  def /(other) = (number = operand(other)) ? quotient(number, 0) : coerced(:/, other)

  def add(other, count) = to_digits_of(:+, other, count) { |number, digits| sum(number, digits) }
  def sub(other, count) = to_digits_of(:-, other, count) { |number, digits| sum(-number, digits) }
  def mult(other, count) = to_digits_of(:*, other, count) { |number, digits| product(number).with_digits(digits) }
  def quo(other, count = 0) = to_digits_of(:quo, other, count) { |number, digits| quotient(number, digits) }

  def div(other, count = nil)
    return quo(other, count) if count

    operand(other) ? divmod(other)[0] : coerced(:div, other)
  end

  def divmod(other)
    return coerced(:divmod, other) unless (number = operand(other))

    modulus = self % number
    is_undefined = number.nan? || (infinite? && number.infinite?)
    Settings.check(is_undefined ? SIGN_NaN : @sign * (number.sign <=> 0), EXCEPTION_ALL)
    return [modulus.equal?(self) ? 0 : -1, modulus] if smaller_than?(number)

    [aligned(number).then { |left, right| left / right }, modulus]
  end

  def %(other)
    return coerced(:%, other) unless (number = operand(other))

    rest = remainder(number)
    rest.ordinary? && (rest.sign < 0) != (number.sign < 0) ? rest.exact_sum(number) : rest
  end
  alias modulo %

  def remainder(other)
    return coerced(:remainder, other) unless (number = operand(other))
    return Make.nan if nan? || number.nan?
    raise ZeroDivisionError, "divided by 0" if number.zero?
    return Make.nan if infinite?
    return self if smaller_than?(number)

    left, right, power = aligned(number)
    Make.finite(left.remainder(right), power)
  end

  def _decimal_shift(places) = ordinary? ? Make.finite(@digits, @power + places) : self

  protected

  def exact_sum(other)
    return Make.nan if nan? || other.nan? || (infinite? && @sign == -other.sign)
    return Make.special(infinite? ? @sign : other.sign) if infinite? || other.infinite?

    left, right, power = aligned(other)
    Make.finite(left + right, power, @sign < 0 && other.sign < 0)
  end

  def sum(other, count)
    count = Settings.current.limit if count == 0
    return exact_sum(other) if count == 0

    large, small = exponent < other.exponent ? [other, self] : [self, other]
    # Far enough down, all that a term does is tip the rounding.
    floor = [large.parts[1], large.exponent - count].min - 2
    small = Make.finite(small.sign <=> 0, floor) if ordinary? && other.ordinary? && small.exponent < floor
    large.exact_sum(small).with_digits(count)
  end

  def product(other)
    is_negative = (@sign < 0) != (other.sign < 0)
    if finite? && other.finite?
      digits, power = other.parts
      return Make.finite(@digits * digits, @power + power, is_negative)
    end
    nan? || other.nan? || zero? || other.zero? ? Make.nan : Make.infinity(is_negative)
  end

  def quotient(other, count)
    return special_quotient(other) unless ordinary? && other.ordinary?

    count = usual_digits([precision, other.precision].max) if count == 0
    digits, power = other.parts
    shift = [count + 1 + other.n_significant_digits - @n_significant_digits, 0].max
    whole, rest = (@digits.abs * (10**shift)).divmod(digits.abs)
    # One more digit records whether anything was left over.
    whole = (whole * 10) + (rest <=> 0)
    Make.finite(@sign == other.sign ? whole : -whole, @power - power - shift - 1).with_digits(count)
  end

  private

  # The digits for an inexact result, when its operands have `count`.
  def usual_digits(count)
    usual = [count, SPARE_DIGITS].max + SPARE_DIGITS
    Settings.current.limit.then { |limit| limit == 0 ? usual : [usual, limit].min }
  end

  def smaller_than?(other) = zero? || other.infinite? || exponent < other.exponent

  def special_quotient(other)
    is_negative = (@sign < 0) != (other.sign < 0)
    return Make.nan if nan? || other.nan? || (infinite? && other.infinite?)
    return Make.zero(is_negative) if other.infinite? || (zero? && !other.zero?)

    result = zero? ? Make.nan : Make.infinity(is_negative)
    raise ZeroDivisionError, "divided by 0" if finite? && Settings.current.exceptions.anybits?(EXCEPTION_ZERODIVIDE)

    result
  end

  def to_digits_of(operator, other, count)
    count = Read.count(count)
    (number = operand(other, count)) ? yield(number, count) : coerced(operator, other)
  end
end
