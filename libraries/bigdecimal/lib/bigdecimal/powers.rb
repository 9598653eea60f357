# frozen_string_literal: true

# Roots, powers and logarithms.
class BigDecimal
  # Functions on Integers that stand for multiples of `2**-bits`. The last few bits of a result may be wrong.
  module Fixed
    module_function

    def bits_for(digits) = (digits * 10 / 3) + 96

    # The logarithm of a number that is at least one and not large.
    def log(number, bits)
      one = 1 << bits
      roots = 12
      roots.times { number = Integer.sqrt(number << bits) }
      term = ((number - one) << bits) / (number + one)
      square = (term * term) >> bits
      sum = 0
      (1..).step(2) do |divisor|
        return sum << (roots + 1) if term == 0

        sum += term / divisor
        term = (term * square) >> bits
      end
    end

    # The exponential of a number that is not negative and not large.
    def exp(number, bits)
      halvings = 16
      sum = term = 1 << bits
      divisor = 0
      sum += term = ((term * number) >> (bits + halvings)) / (divisor += 1) while term > 0
      halvings.times { sum = (sum * sum) >> bits }
      sum
    end
  end
  private_constant :Fixed

  def sqrt(count)
    count = Read.count(count)
    raise FloatDomainError, "sqrt of 'NaN'(Not a Number)" if nan?
    raise FloatDomainError, "sqrt of negative value" if @sign < SIGN_NEGATIVE_ZERO
    return Make.special(@sign) unless __ordinary?

    count = [@n_significant_digits + SPARE_DIGITS, BigDecimal.limit].reject(&:zero?).min if count == 0
    shift = (2 * count) + 2 + (@power % 2)
    square = @digits * (10**shift)
    root = Integer.sqrt(square)
    Make.finite((root * 10) + (square <=> root * root), ((@power - shift) / 2) - 1).__with_digits(count)
  end

  def **(other) = __operand(other) ? power(other) : __coerced(:**, other)

  def power(other, count = 0)
    count = Read.count(count || 0)
    by = __operand(other, count) or raise TypeError, "wrong argument type #{other.class} (expected scalar Numeric)"
    return Make.nan if nan? || by.nan?
    return Make.finite(1, 0) if by.zero?
    return __special_power(by) unless __ordinary? && by.__ordinary?
    raise Math::DomainError, "Computation results in complex number" if @sign < 0 && by.scale > 0

    magnitude = abs.__positive_power(by, count == 0 ? BigDecimal.limit : count)
    @sign < 0 && by.__odd_integer? ? -magnitude : magnitude
  end

  def __odd_integer? = @power == 0 && @digits.odd?

  def __positive_power(by, count)
    return self if @digits == 1 && @power == 0
    return (by.sign < 0) == (exponent < 1) ? Make.infinity(false) : Make.zero(false) if __out_of_range?(by)

    if by.scale == 0 && (count == 0 || @digits == 1 || by.abs * @n_significant_digits < 10 * count + 1000)
      times = by.to_i
      exact = Make.finite(@digits**times.abs, @power * times.abs)
      return times > 0 ? exact.__with_digits(count) : Make.finite(1, 0).__quotient(exact, count)
    end
    count = __usual_digits([@n_significant_digits, by.n_significant_digits].max) if count == 0
    __logarithm(count + 40).__product(by).__exponential(count + 10).__with_digits(count)
  end

  # The natural logarithm of a positive number, to `count` digits.
  def __logarithm(count)
    # Near one, leading digits cancel.
    count_with_zeros = count + (exponent.between?(0, 1) ? @n_significant_digits : exponent.abs.to_s.size)
    bits = Fixed.bits_for(count_with_zeros)
    mantissa = (@digits << bits) / (10**(@n_significant_digits - 1))
    __from_fixed(Fixed.log(mantissa, bits) + ((exponent - 1) * Fixed.log(10 << bits, bits)), bits, 0, count)
  end

  # The exponential of a finite number, to `count` digits.
  def __exponential(count)
    return @sign < 0 ? Make.zero(false) : Make.infinity(false) if exponent > 20
    return Make.finite(1, 0) if exponent < -count - 2

    bits = Fixed.bits_for(count + 20)
    tens, rest = (to_r * (1 << bits)).floor.divmod(Fixed.log(10 << bits, bits))
    __from_fixed(Fixed.exp(rest, bits), bits, tens, count)
  end

  # Digits past the reliable ones are rounded off first, so that an exact result comes out exact in any mode.
  def __from_fixed(number, bits, tens, count)
    places = bits * 3 / 10
    result = Make.finite((number * (10**places)) >> bits, tens - places)
    result.__at_place(count + 10 - result.exponent, ROUND_HALF_UP).__with_digits(count)
  end

  # Whether the exponent of the power would be beyond what a number can have.
  def __out_of_range?(by) = by.exponent > 10 && __logarithm(5).__product(by).exponent > 20

  # A power whose base is zero or infinite, or whose exponent is infinite.
  def __special_power(by)
    size = abs.__order(Make.finite(1, 0))
    if @sign < SIGN_NEGATIVE_ZERO && (by.infinite? || by.scale > 0) && (by.sign > 0) == (size >= 0)
      raise Math::DomainError, "Non-integral exponent for negative base"
    end
    return self if size == 0

    is_negative = @sign < 0 && by.__odd_integer?
    (size > 0) == (by.sign > 0) ? Make.infinity(is_negative) : Make.zero(is_negative && !zero?)
  end
end

# The functions that `require "bigdecimal"` gives, each to `count` digits.
module BigMath
  module_function

  def log(number, count)
    raise Math::DomainError, "Complex argument for BigMath.log" if number.is_a?(Complex)

    number, count = BigMath.__arguments(:log, number, count)
    raise Math::DomainError, "Negative argument for log" if number < 0
    return -BigDecimal::INFINITY if number.zero?

    number.finite? ? number.__logarithm(count) : number
  end

  def exp(number, count)
    number, count = BigMath.__arguments(:exp, number, count)
    return number.__exponential(count) if number.finite?

    number < 0 ? BigDecimal(0) : number
  end

  class << self
    def __arguments(name, number, count)
      raise ArgumentError, "precision must be an Integer" unless count.respond_to?(:to_int)
      raise ArgumentError, "Zero or negative precision for #{name}" if (count = count.to_int) <= 0
      unless number.is_a?(Numeric) && number.real?
        raise ArgumentError, "#{number.inspect} can't be coerced into BigDecimal"
      end

      [BigDecimal(number, number.is_a?(Rational) ? count + BigDecimal.double_fig : 0), count]
    end

    __conceal
  end
end
