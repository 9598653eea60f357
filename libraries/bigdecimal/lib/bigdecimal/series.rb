# frozen_string_literal: true

module BigMath
  # The sums behind BigMath's functions. Each takes a finite number, and gives about `digits` digits.
  module Series
    # The bits that the sums may lose to rounding.
    SPARE_BITS = 64

    class << self
      def pi(digits) = in_fixed_point(digits) { |bits| fixed_pi(bits) }

      # For a positive number.
      def atan(x, digits)
        return pi(digits).div(2, digits) if x.exponent > digits

        in_fixed_point(digits) { |bits| fixed_atan(fixed(x, bits), bits) }
      end

      def sin(x, digits) = in_fixed_point(digits) { |bits| wave(turned(x, bits), 1, bits) }
      def cos(x, digits) = in_fixed_point(digits) { |bits| wave(turned(x, bits), 0, bits) }

      # Whether `erfc` is smaller than the last digit of one.
      def far?(x, digits) = x * x > 3 * digits

      # For a number that is neither negative nor far.
      def erf(x, digits)
        factor = x.mult(2 * x, digits)
        sum = term = x
        (3..).step(2) do |odd|
          break if term.zero? || term.exponent < sum.exponent - digits

          term = term.mult(factor, digits).div(odd, digits)
          sum = sum.add(term, digits)
        end
        (2 * sum).mult(bell(x, digits), digits)
      end

      # The terms shrink for as long as they are needed.
      def far_erfc(x, digits)
        return BigDecimal(0) if x.infinite?

        factor = x.mult(-2 * x, digits)
        sum = term = BigDecimal(1)
        (1..).step(2) do |odd|
          break if term.exponent < -digits

          term = (term * odd).div(factor, digits)
          sum = sum.add(term, digits)
        end
        sum.div(x, digits).mult(bell(x, digits), digits)
      end

      # For a positive number, by Stirling's series on a larger one.
      def log_gamma(x, digits)
        digits += 10
        product = BigDecimal(1)
        while x < digits
          product = product.mult(x, digits)
          x = x.add(1, digits)
        end
        root = (2 * pi(digits)).sqrt(digits)
        leading = x.sub(BigDecimal("0.5"), digits).mult(BigMath.log(x, digits), digits).sub(x, digits)
        leading.add(BigMath.log(root.div(product, digits), digits), digits).add(stirling_tail(x, digits), digits)
      end

      private

      # The block gives a multiple of `2**-bits` that is not truly zero. It gets more bits if the leading ones cancel.
      def in_fixed_point(digits)
        bits = needed = (digits * 10 / 3) + SPARE_BITS
        bits *= 2 until (result = yield bits).bit_length > needed - 8
        BigDecimal(result).div(1 << bits, digits)
      end

      def fixed(x, bits) = (x * (1 << bits)).floor
      def fixed_pi(bits) = 4 * fixed_atan(1 << bits, bits)

      # The angle is halved a few times, so that the series is short.
      def fixed_atan(slope, bits)
        halvings = 12
        one = 1 << bits
        halvings.times { slope = (slope << bits) / (one + Integer.sqrt((one * one) + (slope * slope))) }
        square = (slope * slope) >> bits
        sum = 0
        (1..).step(2) do |odd|
          return sum << halvings if slope == 0

          sum += odd % 4 == 1 ? slope / odd : -(slope / odd)
          slope = (slope * square) >> bits
        end
      end

      # An angle without its whole turns.
      def turned(x, bits)
        more = 4 * [x.exponent, 0].max
        (fixed(x, bits + more) % (2 * fixed_pi(bits + more))) >> more
      end

      # The series of the sine, which starts with the first power, or of the cosine.
      def wave(angle, power, bits)
        square = (angle * angle) >> bits
        term = power == 1 ? angle : 1 << bits
        sum = 0
        while term > 0
          sum += power % 4 < 2 ? term : -term
          term = ((term * square) >> bits) / ((power + 1) * (power + 2))
          power += 2
        end
        sum
      end

      # `exp(-x**2) / sqrt(pi)`
      def bell(x, digits) = BigMath.exp(-x * x, digits).div(pi(digits).sqrt(digits), digits)

      # The Bernoulli numbers come from the zigzag numbers, which end the rows of a triangle of sums.
      def stirling_tail(x, digits)
        sum = BigDecimal(0)
        power = x
        row = [1]
        (1..).each do |k|
          (k == 1 ? 1 : 2).times { row = row.reverse.inject([0]) { |sums, entry| sums << (sums.last + entry) } }
          term = BigDecimal(row.last).div(power * ((4**k) * ((4**k) - 1) * ((2 * k) - 1)), digits)
          return sum if term.zero? || term.exponent < -digits

          sum = sum.add(k.odd? ? term : -term, digits)
          power = power.mult(x * x, digits)
        end
      end
    end
  end
end
