# frozen_string_literal: true

require "bigdecimal"
require "bigdecimal/series"

# The functions of Math, each to `count` digits.
module BigMath
  # Runs a function with spare digits, and rounds what it gives.
  module Work
    SPARE = 24
    # For either zero, these give the positive one.
    UNSIGNED_AT_ZERO = %i[cbrt sinh tanh asinh atanh log1p expm1 erf].freeze

    module_function

    # The block gets the digits to work with, and the numbers as BigDecimals. Any NaN among them is the result.
    def run(name, count, *numbers)
      count = checked_count(name, count)
      numbers = numbers.map { |number| decimal(number, count) }
      return BigDecimal("NaN") if numbers.any?(&:nan?)
      return BigDecimal(0) if UNSIGNED_AT_ZERO.include?(name) && numbers[0].zero?

      result = BigDecimal.save_limit do
        BigDecimal.limit(0)
        BigDecimal(yield(count + SPARE, *numbers))
      end
      # The unreliable digits go first, so that an exact result comes out exact in any mode.
      result.__at_place(count + (SPARE / 2) - result.exponent, BigDecimal::ROUND_HALF_UP).__with_digits(count)
    end

    def checked_count(name, count)
      raise TypeError, "no implicit conversion of #{count.class} into Integer" unless count.respond_to?(:to_int)
      raise ArgumentError, "Zero or negative precision for #{name}" if (count = count.to_int) <= 0

      count
    end

    def decimal(number, count)
      case number
      when BigDecimal, Integer, Float then BigDecimal(number)
      when Rational then BigDecimal(number, [count, 2 * BigDecimal.double_fig].max)
      else raise ArgumentError, "#{number.inspect} can't be coerced into BigDecimal"
      end
    end

    def outside(name) = raise(Math::DomainError, "Out of domain argument for #{name}")
    def signed(magnitude, model) = model.sign < 0 ? -magnitude : magnitude

    # More digits, for a sum in which a small `number` would be lost beside one.
    def beside_one(digits, number) = digits + [-number.exponent, 0].max

    # Whether a function that is `x + O(x**2)` is `number` itself to so many digits.
    def tiny?(number, digits) = number.zero? || (number.finite? && number.exponent < -digits)

    def log1p(number, digits)
      return number if tiny?(number, digits)

      BigMath.log(number.add(1, beside_one(digits, number) + number.n_significant_digits), digits)
    end

    def expm1(number, digits)
      tiny?(number, digits) ? number : BigMath.exp(number, beside_one(digits, number)).sub(1, digits)
    end

    def log_to_base(base, name, number, count)
      run(name, count, number) { |digits, x| BigMath.log(x, digits).div(BigMath.log(base, digits), digits) }
    end

    def angle(y, x, digits)
      return x.sign < 0 ? signed(Series.pi(digits), y) : 0 if y.zero? || (x.infinite? && y.finite?)
      return signed(Series.pi(digits).div(2, digits), y) if x.zero? || (y.infinite? && x.finite?)

      slope = y.infinite? ? BigDecimal(1) : y.div(x, digits).abs
      acute = tiny?(slope, digits) ? slope : Series.atan(slope, digits)
      signed(x < 0 ? Series.pi(digits).sub(acute, digits) : acute, y)
    end

    # `sqrt(1 - x**2)`
    def cosine_for(x, digits) = (BigDecimal(1).sub(x, digits) * x.add(1, digits)).sqrt(digits)

    # The logarithm of the size of gamma, and its sign, for a finite number that is no pole.
    def log_gamma(x, digits)
      digits += x.n_significant_digits
      return [Series.log_gamma(x, digits), 1] if x > 0

      pi = Series.pi(digits)
      reflected = BigMath.log(pi.div(Series.sin(pi * x.frac, digits).abs, digits), digits)
      [reflected.sub(Series.log_gamma(1 - x, digits), digits), x.floor.even? ? 1 : -1]
    end

    def pole?(x) = x <= 0 && (x.infinite? || x.frac.zero?)
  end
  private_constant :Work, :Series

  module_function

  def PI(count) = Work.run(:PI, count) { |digits| Series.pi(digits) }
  def E(count) = Work.run(:E, count) { |digits| BigMath.exp(1, digits) }

  def sqrt(number, count) = Work.decimal(number, Work.checked_count(:sqrt, count)).sqrt(count)

  def cbrt(number, count)
    Work.run(:cbrt, count, number) do |digits, x|
      next x if x.zero? || x.infinite?

      Work.signed(BigMath.exp(BigMath.log(x.abs, digits + 20).div(3, digits + 20), digits), x)
    end
  end

  def hypot(width, height, count)
    Work.run(:hypot, count, width, height) { |digits, x, y| (x * x).add(y * y, digits).sqrt(digits) }
  end

  def sin(number, count)
    Work.run(:sin, count, number) do |digits, x|
      next BigDecimal("NaN") if x.infinite?

      Work.tiny?(x, digits) ? x : Series.sin(x, digits)
    end
  end

  def cos(number, count)
    Work.run(:cos, count, number) do |digits, x|
      next BigDecimal("NaN") if x.infinite?

      Work.tiny?(x, digits) ? 1 : Series.cos(x, digits)
    end
  end

  def tan(number, count)
    Work.run(:tan, count, number) { |digits, x| BigMath.sin(x, digits).div(BigMath.cos(x, digits), digits) }
  end

  def asin(number, count)
    Work.run(:asin, count, number) do |digits, x|
      next x if x.zero?

      x.abs > 1 ? Work.outside(:asin) : Work.angle(x, Work.cosine_for(x, digits), digits)
    end
  end

  def acos(number, count)
    Work.run(:acos, count, number) do |digits, x|
      x.abs > 1 ? Work.outside(:acos) : Work.angle(Work.cosine_for(x, digits), x, digits)
    end
  end

  def atan(number, count)
    Work.run(:atan, count, number) { |digits, x| x.zero? ? x : Work.angle(x, BigDecimal(1), digits) }
  end

  def atan2(rise, run, count) = Work.run(:atan2, count, rise, run) { |digits, y, x| Work.angle(y, x, digits) }

  def sinh(number, count)
    Work.run(:sinh, count, number) { |digits, x| Work.expm1(x, digits).sub(Work.expm1(-x, digits), digits).div(2, digits) }
  end

  def cosh(number, count)
    Work.run(:cosh, count, number) { |digits, x| BigMath.exp(x, digits).add(BigMath.exp(-x, digits), digits).div(2, digits) }
  end

  def tanh(number, count)
    Work.run(:tanh, count, number) do |digits, x|
      less_one = Work.expm1(-2 * x.abs, digits)
      Work.signed(less_one.abs.div(less_one.add(2, digits), digits), x)
    end
  end

  def asinh(number, count)
    Work.run(:asinh, count, number) do |digits, x|
      next x if x.infinite?

      square = x * x
      excess = square.div(square.add(1, digits).sqrt(digits).add(1, digits), digits)
      Work.signed(Work.log1p(excess.add(x.abs, digits), digits), x)
    end
  end

  def acosh(number, count)
    Work.run(:acosh, count, number) do |digits, x|
      Work.outside(:acosh) if x < 1
      excess = x.sub(1, digits)
      Work.log1p((excess * x.add(1, digits)).sqrt(digits).add(excess, digits), digits)
    end
  end

  def atanh(number, count)
    Work.run(:atanh, count, number) do |digits, x|
      x.abs > 1 ? Work.outside(:atanh) : Work.log1p(x, digits).sub(Work.log1p(-x, digits), digits).div(2, digits)
    end
  end

  def log2(number, count) = Work.log_to_base(2, :log2, number, count)
  def log10(number, count) = Work.log_to_base(10, :log10, number, count)
  def expm1(number, count) = Work.run(:expm1, count, number) { |digits, x| Work.expm1(x, digits) }

  def log1p(number, count)
    Work.run(:log1p, count, number) { |digits, x| x < -1 ? Work.outside(:log1p) : Work.log1p(x, digits) }
  end

  def erf(number, count)
    Work.run(:erf, count, number) do |digits, x|
      Work.signed(Series.far?(x, digits) ? BigDecimal(1) : Series.erf(x.abs, digits), x)
    end
  end

  def erfc(number, count)
    Work.run(:erfc, count, number) do |digits, x|
      next x < 0 ? 2 : Series.far_erfc(x, digits) if Series.far?(x, digits)

      # Up to as many digits cancel as are wanted.
      BigDecimal(1).sub(Work.signed(Series.erf(x.abs, 3 * digits), x), digits)
    end
  end

  def gamma(number, count)
    Work.run(:gamma, count, number) do |digits, x|
      raise Math::DomainError, "Numerical argument is out of domain - gamma" if Work.pole?(x)
      next x if x.infinite?

      logarithm, sign = Work.log_gamma(x, digits + 20)
      sign * BigMath.exp(logarithm, digits)
    end
  end

  def lgamma(number, count)
    sign = 1
    logarithm = Work.run(:lgamma, count, number) do |digits, x|
      next BigDecimal::INFINITY if x.infinite? || Work.pole?(x)
      next 0 if [1, 2].include?(x)

      logarithm, sign = Work.log_gamma(x, digits)
      logarithm
    end
    [logarithm, sign]
  end

  def frexp(x)
    x = Work.decimal(x, 0)
    [x._decimal_shift(-x.exponent), x.exponent]
  end

  def ldexp(x, exponent) = Work.decimal(x, 0)._decimal_shift(exponent)
end
