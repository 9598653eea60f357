# Integer's loops, and the methods that are a line of arithmetic.
class Integer
  def times
    return __enum(:times) { self < 0 ? 0 : self } unless block_given?

    index = 0
    while index < self
      yield index
      index += 1
    end
    self
  end

  def upto(limit)
    return __enum(:upto, limit) { __step_count(__numeric_limit(limit), 1, false) } unless block_given?

    value = self
    while value <= limit
      yield value
      value += 1
    end
    self
  end

  def downto(limit)
    return __enum(:downto, limit) { __step_count(__numeric_limit(limit), -1, false) } unless block_given?

    value = self
    while value >= limit
      yield value
      value -= 1
    end
    self
  end

  def __numeric_limit(limit)
    __compare(self, limit)
    limit
  end

  def succ = self + 1
  alias next succ
  def pred = self - 1
  def integer? = true
  def zero? = self == 0
  def even? = self & 1 == 0
  def odd? = self & 1 == 1
  def to_i = self
  def to_int = self
  def ord = self
  def numerator = self
  def denominator = 1
  def to_r = Rational.__make(self, 1)
  def rationalize(_tolerance = nil) = Rational.__make(self, 1)
  def ceildiv(other) = -div(0 - other)
  def gcdlcm(other) = [gcd(other), lcm(other)]
  def anybits?(mask) = self & __as_integer(mask) != 0
  def nobits?(mask) = self & __as_integer(mask) == 0

  def allbits?(mask)
    mask = __as_integer(mask)
    self & mask == mask
  end

  def [](position, count = (single = true))
    return __bit_field(position, count) unless single

    Range === position ? __bit_range(position.begin, position.end, position.exclude_end?) : __bit(position)
  end

  def __bit_field(position, count) = count < 0 ? self >> position : (self >> position) & ((1 << count) - 1)

  def __bit_range(first, last, exclusive)
    if first.nil?
      return 0 if last < 0 || __bit_field(0, exclusive ? last : last + 1) == 0

      raise ArgumentError, "The beginless range for Integer#[] results in infinity"
    end
    return self >> first if last.nil? || last < first

    __bit_field(first, exclusive ? last - first : last - first + 1)
  end
end
