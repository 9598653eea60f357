# Range's loops.
class Range
  def each(&block)
    return __enum(:each) { size } unless block_given?

    value = __begin
    last = __end
    if Integer === value && Integer === last
      last -= 1 if __exclusive?
      while value <= last
        yield value
        value += 1
      end
    else
      __each_successor(value, last, &block)
    end
    self
  end
  alias __each each

  # What Enumerable#map does for integers.
  def __each_for_map
    return unless __integers?

    value = __begin
    stop = __exclusive? ? __end : __end + 1
    results = __array_expecting(stop - value)
    while value < stop
      __push(results, yield(value))
      value += 1
    end
    results
  end

  def __each_successor(value, last, &block)
    return value.upto(last, __exclusive?, &block) if String === value && last
    return value.to_s.upto(last.to_s, __exclusive?) { |name| yield name.to_sym } if Symbol === value && last

    __cannot_iterate(value) unless __responds?(value, :succ)
    while (order = last.nil? ? -1 : __try_compare(value, last)) == -1
      yield value
      value = value.__send__(:succ)
    end
    yield value if order == 0 && !__exclusive?
  end

  def __cannot_iterate(value) = raise(TypeError, "can't iterate from #{__class_name_of(value)}")

  def reverse_each
    return __enum(:reverse_each) { __reverse_size } unless block_given?

    first = __begin
    value = __end
    __cannot_iterate(nil) if value.nil? || (first.nil? && !(Integer === value))
    return super unless Integer === value && (first.nil? || Integer === first)

    value -= 1 if __exclusive?
    while first.nil? || value >= first
      yield value
      value -= 1
    end
    self
  end

  def __reverse_size
    return Float::INFINITY if __begin.nil? && Integer === __end

    __end.nil? || !__responds?(__begin, :succ) ? __cannot_iterate(__end) : size
  end

  def size
    return __count_integers if __integers?

    first = __begin
    return first.__step_count(__end, 1, __exclusive?) if Integer === first && (__end.nil? || Numeric === __end)

    __cannot_iterate(first) unless __responds?(first, :succ)
  end

  def count(*wanted)
    return super if block_given? || !wanted.empty?
    return Float::INFINITY if __begin.nil? || __end.nil?

    __integers? ? __count_integers : super
  end

  def __count_integers
    count = __exclusive? ? __end - __begin : __end - __begin + 1
    count < 0 ? 0 : count
  end

  def __integers? = Integer === __begin && Integer === __end

  def to_a
    raise RangeError, "cannot convert endless range to an array" if __end.nil?

    (__plain_each? && __enumerable_intact?(:to_a) && __small_integers) || super
  end
  alias entries to_a

  def to_set(*arguments)
    raise RangeError, "cannot convert endless range to a set" if __end.nil?

    super
  end

  def __sum_of_integers(initial)
    count = __count_integers
    initial + count * (2 * __begin + count - 1) / 2
  end

  def first(count = (single = true))
    raise RangeError, "cannot get the first element of beginless range" if __begin.nil?
    return __begin if single

    count = __as_index(count)
    count < 0 ? raise(ArgumentError, "negative array size (or size too big)") : __take(count)
  end

  def last(count = (single = true))
    raise RangeError, "cannot get the last element of endless range" if __end.nil?
    return __end if single
    return __send__(:to_a).last(count) unless __integers? && __plain_each?

    count = __as_index(count)
    raise ArgumentError, "negative array size" if count < 0

    count = __count_integers if count > __count_integers
    first = __begin + __count_integers - count
    Array.new(count) { |index| first + index }
  end

  def step(unit = (implied = true), &block)
    return __step_as(:step, implied ? [] : [unit], &block) unless block_given? && Integer === unit && unit > 0 && __integers?

    value = __begin
    stop = __exclusive? ? __end : __end + 1
    while value < stop
      yield value
      value += unit
    end
    self
  end

  def %(unit, &block) = __step_as(:%, [unit], &block)

  def __step_as(name, arguments, &block)
    first = __begin
    numeric = Numeric === first || (first.nil? && Numeric === __end)
    textual = String === first || Symbol === first
    raise ArgumentError, "step is required for non-numeric ranges" if arguments.empty? && !numeric && !textual

    unit = arguments.fetch(0, 1)
    raise ArgumentError, "step can't be 0" if Numeric === first && __equal?(unit, 0)

    numeric &&= Numeric === unit && (__end.nil? || Numeric === __end)
    return __step_enumerator(name, arguments, numeric && unit) unless block_given?
    raise ArgumentError, "#step iteration for beginless ranges is meaningless" if first.nil?

    if numeric
      first.__step(__end, unit, __exclusive?, &block)
    elsif textual && Integer === unit
      __each_nth(unit, &block)
    else
      __step_by_adding(first, __end, unit, &block)
    end
    self
  end

  def __step_enumerator(name, arguments, numeric_unit)
    if numeric_unit
      sequence = Enumerator::ArithmeticSequence.__make(__begin, __end, numeric_unit, __exclusive?)
      return sequence.__bind(self, name, arguments, nil, nil)
    end
    raise ArgumentError, "#step for non-numeric beginless ranges is meaningless" if __begin.nil?

    __enum(name, *arguments)
  end

  def __each_nth(stride)
    return __each { |value| break yield value } if stride <= 0

    index = -1
    __each { |value| yield value if (index += 1) % stride == 0 }
  end

  def __step_by_adding(value, last, unit)
    direction = last.nil? ? -1 : __try_compare(value, last)
    return if last && direction != 0 && direction != __try_compare(value, value.__send__(:+, unit))

    while (order = last.nil? ? -1 : __try_compare(value, last)) == direction && order != 0
      yield value
      value = value.__send__(:+, unit)
    end
    yield value if order == 0 && !__exclusive?
  end
end
