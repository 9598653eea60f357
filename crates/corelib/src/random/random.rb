# Random numbers within limits and ranges, and the generator that `rand` shares.
class Random
  def self.__default = @default ||= Random.new
  def self.rand(*limit) = Random.__default.rand(*limit)
  def self.random_number(limit = 0) = Random.__default.random_number(limit)
  def self.bytes(size) = Random.__default.bytes(size)
  def self.seed = Random.__default.seed
  def self.srand(seed = new_seed) = Random.__reseed(seed)

  def self.__reseed(seed)
    previous = __default.seed
    @default = new(seed)
    previous
  end

  # An index below `size` from `source`, which is the `random:` keyword of a method.
  def self.__below(size, source)
    source = __default if __identical?(source, Random)
    return source.__up_to(size - 1) if Random === source

    index = __as_integer(source.rand(size))
    raise RangeError, "random number too #{index < 0 ? "small" : "big"} #{index}" if index < 0 || index >= size

    index
  end

  def rand(limit = (unlimited = true))
    return __float if unlimited

    __draw(limit) || raise(ArgumentError, "invalid argument - #{limit}")
  end

  def random_number(limit = 0) = __draw(limit) || __float

  # A number below `limit` or within it; nil when there is none.
  def __draw(limit)
    case limit
    when nil then nil
    when Range then __within(limit.begin, limit.end, limit.exclude_end?)
    when Float then __float * limit if __require_finite(limit) > 0.0
    else __up_to(limit - 1) if (limit = __as_integer(limit)) > 0
    end
  end

  def __within(first, last, exclusive)
    raise Errno::EDOM if first.nil? || last.nil?
    raise ArgumentError, "invalid argument - #{Range.new(first, last, exclusive)}" unless __responds?(last, :-)

    width = last - first
    if Float === width || !(count = __try_integer(width))
      width = __require_finite(__as_float(width))
      first + (exclusive ? __float : __closed_float) * width if exclusive ? width > 0.0 : width >= 0.0
    elsif (count -= exclusive ? 1 : 0) >= 0
      first + __up_to(count)
    end
  end

  def __require_finite(float) = float.finite? ? float : raise(Errno::EDOM)
end

module Kernel
  module_function

  def rand(limit = nil)
    generator = Random.__default
    return generator.__draw(limit) if Range === limit

    limit = limit ? __as_integer(limit).abs : 0
    limit == 0 ? generator.__float : generator.__up_to(limit - 1)
  end

  def srand(seed = Random.new_seed) = Random.__reseed(seed)
end
