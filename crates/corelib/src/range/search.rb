# What a range contains, its extremes, and binary search in it.
class Range
  def cover?(other)
    return __covers?(other) unless Range === other

    first = other.begin
    last = other.end
    return false if (first.nil? && !__begin.nil?) || (last.nil? && !__end.nil?) || other.__empty?
    return false unless first.nil? || __covers?(first)

    order = __end.nil? ? (last.nil? ? 0 : 1) : __try_compare(__end, last)
    return false if order.nil?
    return order > 0 || (order == 0 && (other.exclude_end? || !__exclusive?)) if order >= 0 || !other.exclude_end?

    __covers_largest?(other)
  end

  def __covers_largest?(other)
    largest = other.__send__(:max)
    !largest.nil? && __covers?(largest)
  rescue TypeError
    false
  end

  def __empty? = !__reaches?(__begin)

  # Whether `value` is not beyond the end.
  def __reaches?(value)
    return true if value.nil? || __end.nil?

    order = __try_compare(value, __end)
    order == -1 || (order == 0 && !__exclusive?)
  end

  def overlap?(other)
    raise TypeError, "wrong argument type #{__class_name_of(other)} (expected Range)" unless Range === other
    return false unless __reaches?(other.begin) && other.__reaches?(__begin) && !__empty? && !other.__empty?

    [[__begin, other.begin], [__end, other.end]].all? { |ends| ends.include?(nil) || __try_compare(*ends) }
  end

  def include?(value)
    first = __begin
    last = __end
    return __covers?(value) if Numeric === first || Numeric === last || __linear?(first) || __linear?(last)
    return true if first.nil? && last.nil? && (Numeric === value || __linear?(value))
    raise TypeError, "cannot determine inclusion in beginless/endless ranges" if first.nil? || last.nil?
    return super unless String === first

    text = String.try_convert(value)
    return false unless text

    [first, last, text].all? { |item| item.bytesize == 1 } ? __covers?(text) : super(text)
  end
  alias member? include?

  def __linear?(bound) = (defined?(::Time) && ::Time === bound) || !__try_integer(bound).nil?

  def min(count = nil)
    raise RangeError, "cannot get the minimum of beginless range" if __begin.nil?
    if block_given?
      raise RangeError, "cannot get the minimum of endless range with custom comparison method" if __end.nil?

      return super
    end
    return first(count) if count

    __begin unless __empty?
  end

  def max(count = nil)
    last = __end
    raise RangeError, "cannot get the maximum of endless range" if last.nil?
    return __send__(:reverse_each).first(count) if count && !block_given?

    if block_given? || (__exclusive? && !(Numeric === last))
      raise RangeError, "cannot get the maximum of beginless range with custom comparison method" if __begin.nil?

      return super
    end
    return if !__begin.nil? && __compare(__begin, last) > 0

    __exclusive? ? __last_integer : last
  end

  def __last_integer
    raise TypeError, "cannot exclude non Integer end value" unless Integer === __end
    return if __empty?
    raise TypeError, "cannot exclude end value with non Integer begin value" unless __begin.nil? || Integer === __begin

    __end - 1
  end

  def minmax = block_given? ? super : [__send__(:min), __send__(:max)]

  def bsearch(&block)
    ends = [__begin, __end].compact
    floats = ends.any?(Float) && ends.all?(Numeric)
    unless floats || (ends.any? && ends.all?(Integer))
      raise TypeError, "can't do binary search for #{__class_name_of(__begin)}"
    end
    return __enum(:bsearch) unless block_given?
    return __bsearch_floats(&block) if floats

    stop = __end && (__exclusive? ? __end : __end + 1)
    __bisect(__begin || __probe(stop, -1, &block), stop || __probe(__begin, 1, &block) + 1, &block)
  end

  # Goes from `origin` in ever longer strides until the answer lies behind.
  def __probe(origin, stride)
    while true
      verdict = yield origin + stride
      answer_is_below = Numeric === verdict ? verdict < 0 : verdict
      return origin + stride if verdict == 0 || (answer_is_below ? stride > 0 : stride < 0)

      stride *= 2
    end
  end

  # Floats are searched by their rank, so that the search ends in at most 64 steps.
  def __bsearch_floats
    low = __as_float(__begin || -Float::INFINITY).__rank
    high = __as_float(__end || Float::INFINITY).__rank
    found = __bisect(low, __exclusive? ? high : high + 1) { |rank| yield Float.__at_rank(rank) }
    found && Float.__at_rank(found)
  end
end
