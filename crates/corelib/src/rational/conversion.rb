# Making a Rational from literals, other numbers and text.
class BasicObject
  def __rational(numerator, denominator)
    raise ::ZeroDivisionError, "divided by 0" if denominator == 0

    divisor = denominator < 0 ? -numerator.gcd(denominator) : numerator.gcd(denominator)
    ::Rational.__make(numerator / divisor, denominator / divisor)
  end

  # Runs a conversion, whose failure gives nil when `exception` is false.
  def __converting(exception)
    return yield if exception == true

    raise ::ArgumentError, "expected true or false as exception: #{exception.inspect}" if exception != false
    begin
      yield
    rescue ::StandardError
      nil
    end
  end
end

module Kernel
  module_function

  def Rational(numerator, denominator = (whole = true), exception: true)
    __converting(exception) do
      next __rational(numerator, denominator) if Integer === numerator && Integer === denominator
      next Rational.__operand(numerator, true) if whole

      Rational.__operand(numerator, false) / Rational.__operand(denominator, false)
    end
  end
end

class Rational
  def self.__operand(value, alone)
    return __operand(value.real, alone) if Complex === value && value.imaginary.eql?(0)
    return value if !alone && Numeric === value && !(value.real? && __responds?(value, :to_r))
    return __convert(value) if Numeric === value
    raise TypeError, "can't convert nil into Rational" if value.nil?

    text = String.try_convert(value)
    text ? __parse(text) : __convert(__responds?(value, :to_r) ? value : __converting(false) { __try_integer(value) } || value)
  end

  def self.__convert(value)
    name = __class_name_of(value)
    raise TypeError, "can't convert #{name} into Rational" unless __responds?(value, :to_r)

    converted = value.__send__(:to_r)
    return converted if Rational === converted

    raise TypeError, "can't convert #{name} to Rational (#{name}#to_r gives #{__class_name_of(converted)})"
  end

  def self.__parse(text)
    raise ArgumentError, "string contains null byte" if text.include?("\0")

    value, rest = __read(text)
    value && rest.strip.empty? ? value : raise(ArgumentError, "invalid value for convert(): #{text.inspect}")
  end

  # The fraction at the start of `text`, and the text after it.
  def self.__read(text)
    value, rest = text.__without_leading_space.__read_decimal
    divisor, after = rest[1..].__read_decimal if value && rest.start_with?("/") && !rest.start_with?("/-", "/+")
    divisor ? [value / divisor, after] : [value, rest]
  end
end

class String
  def to_r = Rational.__read(__numeral)[0] || 0.to_r

  # `lstrip` would take null bytes too.
  def __without_leading_space = lstrip(" \t-\r")
end

class NilClass
  def to_r = 0.to_r
  def rationalize(_tolerance = nil) = 0.to_r
  def to_c = 0.to_c
end
