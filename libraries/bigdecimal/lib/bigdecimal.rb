# frozen_string_literal: true

# A decimal number of any length: `digits * 10**power`, where `digits` does not end in zero.
#
# All the work is Integer's, so it is costed as that is, and a result too long for an Integer is refused.
class BigDecimal < Numeric
  # The release of Ruby's own library whose behaviour this one has.
  VERSION = "4.0.1"
  BASE = 1_000_000_000

  SIGN_NaN = 0
  SIGN_POSITIVE_ZERO = 1
  SIGN_NEGATIVE_ZERO = -1
  SIGN_POSITIVE_FINITE = 2
  SIGN_NEGATIVE_FINITE = -2
  SIGN_POSITIVE_INFINITE = 3
  SIGN_NEGATIVE_INFINITE = -3

  # The digits of a Float, and the digits that an inexact result has beyond those of its operands.
  SPARE_DIGITS = 16
  LARGEST_EXPONENT = (2**63) - 1
  # It is far from that, and quicker to compare with.
  LARGEST_PLAIN_POWER = 2**60
  private_constant :SPARE_DIGITS, :LARGEST_EXPONENT, :LARGEST_PLAIN_POWER

  # Makes the numbers, as the class itself has no `new`.
  module Make
    TENS = Array.new(64) { |exponent| 10**exponent }.freeze
    # Just below the logarithm of two, so that an estimate is never too high.
    DIGITS_PER_BIT = 0.30102999566

    module_function

    def ten_to(exponent) = exponent < 64 ? TENS[exponent] : 10**exponent

    # The digits of a positive number.
    def digit_count(number)
      least = ((number.bit_length - 1) * DIGITS_PER_BIT).floor + 1
      number < ten_to(least) ? least : least + 1
    end

    # How many zeros a number ends in, if it is not zero.
    def zero_count(number, step = 1)
      rest = number % ten_to(step)
      return step + zero_count(number / ten_to(step), 2 * step) if rest == 0

      step == 1 ? 0 : zero_count(rest)
    end

    # A number that is not finite, or is zero, from its `sign`.
    def special(sign)
      Settings.check(sign)
      BigDecimal.__blank.__fill(sign, 0, 0, 0)
    end

    def zero(is_negative) = BigDecimal.__blank.__fill(is_negative ? SIGN_NEGATIVE_ZERO : SIGN_POSITIVE_ZERO, 0, 0, 0)
    def infinity(is_negative) = special(is_negative ? SIGN_NEGATIVE_INFINITE : SIGN_POSITIVE_INFINITE)
    def nan = special(SIGN_NaN)

    # `digits * 10**power`. Only a zero needs to be told that it `is_negative`.
    def finite(digits, power, is_negative = false)
      return zero(is_negative) if digits == 0

      if digits % 10 == 0
        zeros = zero_count(digits)
        digits /= ten_to(zeros)
        power += zeros
      end
      count = digit_count(digits.abs)
      is_negative = digits < 0
      if power.abs > LARGEST_PLAIN_POWER && (power + count).abs > LARGEST_EXPONENT
        return power > 0 ? infinity(is_negative) : zero(is_negative)
      end

      BigDecimal.__blank.__fill(is_negative ? SIGN_NEGATIVE_FINITE : SIGN_POSITIVE_FINITE, digits, power, count)
    end
  end
  private_constant :Make

  class << self
    undef_method :new
    def double_fig = SPARE_DIGITS
  end

  def __fill(sign, digits, power, n_significant_digits)
    @sign = sign
    @digits = digits
    @power = power
    @n_significant_digits = n_significant_digits
    __freeze_self
  end

  def sign = @sign
  def n_significant_digits = @n_significant_digits
  def nan? = @sign == SIGN_NaN
  def infinite? = (@sign <=> 0 if @sign.abs == SIGN_POSITIVE_INFINITE)
  def finite? = !nan? && !infinite?
  def zero? = @sign.abs == SIGN_POSITIVE_ZERO
  def nonzero? = zero? ? nil : self

  def exponent = @power + @n_significant_digits
  def precision = (exponent > 0 ? exponent : 0) + scale
  def scale = @power < 0 ? -@power : 0
  def precision_scale = [precision, scale]

  def hash = [BigDecimal, @sign, @digits, @power].hash
  def clone = self
  alias dup clone

  def <=>(other)
    number = __operand(other)
    return (__coerced(:<=>, other) if other.respond_to?(:coerce)) unless number

    other.is_a?(Rational) && __ordinary? ? __order_with_fraction(other) : __order(number)
  end

  alias __spaceship <=>

  def ==(other) = __spaceship(other) == 0
  alias === ==
  alias eql? ==

  def <(other) = (order = __plain_order(other)) ? order < 0 : __relation(:<, other)
  def >(other) = (order = __plain_order(other)) ? order > 0 : __relation(:>, other)
  def <=(other) = (order = __plain_order(other)) ? order <= 0 : __relation(:<=, other)
  def >=(other) = (order = __plain_order(other)) ? order >= 0 : __relation(:>=, other)

  def coerce(other) = [__operand(other) || raise(TypeError, "#{other.class} can't be coerced into BigDecimal"), self]

  def __parts = [@digits, @power]

  # Whether it is finite and not zero.
  def __ordinary? = @digits != 0

  # How many digits Ruby's own library would store, in words of nine.
  def __stored_digits = __ordinary? ? 9 * (((exponent + 8) / 9) - (@power / 9)) : 9

  def __plain_order(other) = (__order(__operand(other)) if BigDecimal === other || Integer === other)

  def __order(other)
    return if nan? || other.nan?
    return (zero? ? 0 : @sign) <=> (other.zero? ? 0 : other.sign) unless __ordinary? && @sign == other.sign
    return (exponent <=> other.exponent) * (@sign <=> 0) unless exponent == other.exponent

    left, right = __aligned(other)
    left <=> right
  end

  # The digits of both numbers, and the one power that they are then for.
  def __aligned(other)
    digits, power = other.__parts
    return [@digits, digits, power] if power == @power || @digits == 0
    return [@digits, digits * Make.ten_to(power - @power), @power] if power > @power

    digits == 0 ? [@digits, 0, @power] : [@digits * Make.ten_to(@power - power), digits, power]
  end

  def __order_with_fraction(other)
    Make.finite(@digits * other.denominator, @power).__order(Make.finite(other.numerator, 0))
  end

  def __relation(operator, other)
    return __spaceship(other)&.__send__(operator, 0) || false if __operand(other)

    answer = __coerced(operator, other) if other.respond_to?(:coerce)
    answer.nil? ? raise(ArgumentError, "comparison of BigDecimal with #{__describe(other)} failed") : answer
  end

  def __describe(other) = [nil, true, false].include?(other) || other.is_a?(Symbol) ? other.inspect : other.class

  # `other` as a BigDecimal, if it is a number of a built-in, real kind.
  def __operand(other, least_digits = 0)
    case other
    when BigDecimal then other
    when Integer then Make.finite(other, 0)
    when Float then Read.float(other, 0)
    when Rational then Read.rational(other, [__stored_digits, least_digits, 2 * SPARE_DIGITS].max)
    end
  end

  def __coerced(operator, other)
    raise TypeError, "#{__describe(other)} can't be coerced into BigDecimal" unless other.respond_to?(:coerce)

    pair = other.coerce(self)
    raise TypeError, "coerce must return [x, y]" unless pair.is_a?(Array) && pair.size == 2

    pair[0].__send__(operator, pair[1])
  end
end

require "bigdecimal/settings"
require "bigdecimal/rounding"
require "bigdecimal/arithmetic"
require "bigdecimal/powers"
require "bigdecimal/reading"
require "bigdecimal/writing"

class BigDecimal
  __conceal

  INFINITY = Make.infinity(false)
  NAN = Make.nan
end
