# frozen_string_literal: true

# Making a BigDecimal from text or from another number.
class BigDecimal
  module Read
    NAMES = {
      "NaN" => SIGN_NaN, "Infinity" => SIGN_POSITIVE_INFINITE, "+Infinity" => SIGN_POSITIVE_INFINITE,
      "-Infinity" => SIGN_NEGATIVE_INFINITE
    }.freeze

    module_function

    def integer(value)
      return value if Integer === value
      raise TypeError, "no implicit conversion from nil to integer" if value.nil?

      Integer.try_convert(value) || raise(TypeError, "no implicit conversion of #{value.class} into Integer")
    end

    # A number of digits.
    def count(value)
      raise ArgumentError, "negative precision" if (value = integer(value)) < 0
      raise RangeError, "integer #{value} too big to convert to 'int'" if value.bit_length > 31

      value
    end

    def any(value, digits)
      case value
      when BigDecimal then value.finite? ? value : Make.special(value.sign)
      when String then text(value)
      when Integer then Make.finite(value, 0)
      when Float then float(value, digits || 0)
      when Rational then rational(value, digits || raise(ArgumentError, "can't omit precision for a Rational."))
      when Complex then any(real_part(value), digits)
      else
        shown = [nil, true, false].include?(value) ? value.inspect : value.class
        text(String.try_convert(value) || raise(TypeError, "can't convert #{shown} into BigDecimal"))
      end
    end

    def real_part(complex)
      raise ArgumentError, "Unable to make a BigDecimal from non-zero imaginary number" unless complex.imaginary.zero?

      complex.real
    end

    # With no `digits`, the shortest numeral that reads back as the Float, cut to sixteen digits.
    def float(value, digits)
      return value.nan? ? Make.nan : Make.infinity(value < 0) unless value.finite?
      raise ArgumentError, "precision too large." if digits > SPARE_DIGITS
      return text(format("%.*e", digits - 1, value)) if digits > 0

      shortest = text(value.to_s)
      shortest.n_significant_digits > SPARE_DIGITS ? shortest.truncate(SPARE_DIGITS - shortest.exponent) : shortest
    end

    def rational(value, digits) = Make.finite(value.numerator, 0).__quo(value.denominator, digits)

    # Unless it `is_strict`, it reads as much as is a number, which may be nothing.
    def text(string, is_strict = true)
      digits, exponent, places, is_negative, is_all = Numeral.read(string)
      unless is_all
        sign = NAMES[string.b.strip]
        return Make.special(sign) if sign
        raise ArgumentError, "invalid value for BigDecimal(): \"#{string}\"" if is_strict
      end
      Make.finite(digits, exponent - places, is_negative)
    end
  end
  private_constant :Numeral, :Read

  def self.interpret_loosely(string)
    text = String.try_convert(string) or raise TypeError, "no implicit conversion of #{string.class} into String"
    Read.text(text, false)
  end

  def self._load(dumped)
    raise TypeError, "load failed: invalid character in the marshaled string" unless dumped.match?(/\A\d*:/)

    Read.text(dumped.partition(":")[2])
  end

  Kernel.define_method(:BigDecimal) do |value, digits = nil, exception: true|
    digits &&= Read.count(digits)
    begin
      Read.any(value, digits)
    rescue ArgumentError, TypeError
      raise if exception
    end
  end
end

module Kernel
  module_function :BigDecimal
end
