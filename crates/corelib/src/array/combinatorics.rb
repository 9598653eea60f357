# Every way to choose from an array. Each method turns a list of indices like an odometer, over a copy.
class Array
  def combination(size)
    size = __as_index(size)
    return __enum(:combination, size) { __choose(__len(self), size) } unless block_given?

    items = __copy
    slack = __len(items) - size
    return self if size < 0 || slack < 0

    indices = Array.new(size) { |place| place }
    while true
      yield items.__pick(indices, size)
      place = size - 1
      place -= 1 while place >= 0 && indices[place] == place + slack
      return self if place < 0

      indices[place] += 1
      indices[place] = indices[place - 1] + 1 while (place += 1) < size
    end
  end

  def repeated_combination(size)
    size = __as_index(size)
    unless block_given?
      return __enum(:repeated_combination, size) { size == 0 ? 1 : __choose(__len(self) + size - 1, size) }
    end

    items = __copy
    return self if size < 0 || (size > 0 && items.empty?)

    indices = Array.new(size, 0)
    while true
      yield items.__pick(indices, size)
      place = indices.rindex { |index| index < __len(items) - 1 }
      return self unless place

      indices.fill(indices[place] + 1, place)
    end
  end

  def permutation(size = nil)
    length = size.nil? ? __len(self) : __as_index(size)
    unless block_given?
      return __enum(:permutation, *[size].compact) { __arrangements(__len(self), size ? length : __len(self)) }
    end

    return self if length < 0 || length > __len(self)

    items = __copy
    indices = Array.new(__len(items)) { |place| place }
    yield items.__pick(indices, length)
    yield items.__pick(indices, length) while indices.__next_arrangement(length)
    self
  end

  def repeated_permutation(size, &block)
    size = __as_index(size)
    return __enum(:repeated_permutation, size) { size < 0 ? 0 : __len(self)**size } unless block_given?

    Array.new(size, __copy).__each_tuple(&block) if size >= 0
    self
  end

  def product(*others, &block)
    lists = [__copy, *others.map { |other| [].__replace(other) }]
    return (lists.__each_tuple(&block); self) if block_given?

    count = lists.__each_for_fold(1, true) { |total, list| total * __len(list) }
    raise RangeError, "too big to product" if count.bit_length > 62

    tuples = __array_for(count)
    lists.__each_tuple { |tuple| __push(tuples, tuple) }
    tuples
  end

  def __each_tuple
    return if any? { |list| __len(list) == 0 }

    indices = Array.new(__len(self), 0)
    while true
      place = -1
      yield map { |list| __at(list, __at(indices, place += 1)) }
      while place >= 0 && (indices[place] += 1) == __len(__at(self, place))
        indices[place] = 0
        place -= 1
      end
      return if place < 0
    end
  end

  def __arrangements(total, size) = size < 0 || size > total ? 0 : __product(total - size + 1, total)

  def __product(first, last)
    product = 1
    first.upto(last) { |factor| product *= factor }
    product
  end

  def __choose(total, size) = size < 0 || size > total ? 0 : __arrangements(total, size) / __arrangements(size, size)
end
