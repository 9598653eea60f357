# Making a Complex from literals, other numbers and text.
class BasicObject
  def __imaginary(number) = ::Complex.__make(0, number)
end

module Kernel
  module_function

  def Complex(real, imaginary = (alone = true; 0), exception: true)
    real.__numeral if String === real
    imaginary.__numeral if String === imaginary
    # As in Ruby, `exception: false` does not cover a first part that is no number when the second is one.
    Complex.__require_real(real) if !alone && Numeric === imaginary && !(real.nil? || String === real || Numeric === real)
    __converting(exception) do
      real = Complex.__operand(real)
      imaginary = Complex.__operand(imaginary)
      next Numeric === real && real.real? ? Complex.__make(real, 0) : Complex.__convert(real) if alone
      next real + imaginary * Complex::I if [real, imaginary].all?(Numeric) && !(real.real? && imaginary.real?)

      Complex.rectangular(real, imaginary)
    end
  end
end

class Complex
  def self.rectangular(real, imaginary = 0) = __make(__require_real(real), __require_real(imaginary))
  alias rect rectangular

  def self.polar(length, angle = 0)
    length = __require_real(length)
    angle = __require_real(angle)
    return __make(length, 0.0) if length == 0 || angle == 0
    return __make(-length, 0.0) if angle.eql?(Math::PI)
    return __make(0.0, length) if angle.eql?(Math::PI / 2)
    return __make(0.0, -length) if angle.eql?(Math::PI * 1.5)

    __make(length * Math.cos(angle), length * Math.sin(angle))
  end

  # The number at `turns` times pi, which is exact on the imaginary axis.
  def self.__half_turns(length, turns)
    return __make(0.0, turns % 2 < 1 ? length : -length) if turns % 1 == 0.5

    polar(length, turns * Math::PI)
  end

  def self.__require_real(value)
    return value.real if Complex === value && value.imaginary == 0

    Numeric === value && value.real? ? value : raise(TypeError, "not a real")
  end

  def self.__operand(value)
    raise TypeError, "can't convert nil into Complex" if value.nil?

    value = __parse(value) if String === value
    Complex === value && value.imaginary.eql?(0) ? value.real : value
  end

  def self.__convert(value)
    return value if Numeric === value

    __responds?(value, :to_c) ? value.__send__(:to_c) : raise(TypeError, "can't convert #{__class_name_of(value)} into Complex")
  end

  def self.__parse(text)
    raise ArgumentError, "string contains null byte" if text.include?("\0")

    value, rest = __read(text)
    value && rest.strip.empty? ? value : raise(ArgumentError, "invalid value for convert(): #{text.inspect}")
  end

  # The number at the start of `text`, and the text after it.
  def self.__read(text)
    first, rest = __read_imaginary(text = text.__numeral.__without_leading_space)
    return [__make(0, first), rest] if first

    first, rest = __read_real(text)
    return [nil, text] unless first

    second, after = __read_real(rest[1..]) if rest.start_with?("@")
    second, after = __read_imaginary(rest) if rest.start_with?("+", "-")
    return [__make(first, 0), rest] unless second

    [rest.start_with?("@") ? polar(first, second) : __make(first, second), after]
  end

  def self.__read_imaginary(text)
    value, rest = __read_real(text)
    value, rest = text.start_with?("-") ? [-1, text[1..]] : [1, text.delete_prefix("+")] unless value
    [value, rest[1..]] if rest.start_with?("i", "I", "j", "J")
  end

  def self.__read_real(text)
    value, rest = Rational.__read(text) if text == text.lstrip
    return unless value

    written = text.delete_suffix(rest)
    # Unlike in a Rational, a point needs a digit after it, and a denominator is only digits.
    if (excess = written.index(%r{\.(?!\d)|/[\d_]*\K[.eE]}))
      return __read_real(written[0, excess])&.then { |shorter, _| [shorter, text[excess..]] }
    end

    [written.include?("/") ? value : written.count(".eE") > 0 ? written.to_f : value.to_i, rest]
  end
end

class String
  def to_c = Complex.__read(self)[0] || 0.to_c
end
