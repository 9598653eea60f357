# Array's loops that fill it or pair it with others.
class Array
  def self.new(...)
    array = __sized_for(...)
    array.__send__(:initialize, ...)
    array
  end

  def initialize(size = (empty = true; 0), value = (unfilled = true; nil))
    source = __try_array(size) if unfilled && !(Integer === size)
    return __replace(source) if source

    size = __reset(size)
    return __fill(value, 0, size) unless block_given?

    __warn_if_verbose("given block not used") if empty
    __warn_always("block supersedes default value argument") unless unfilled
    index = 0
    while index < size
      __push(self, yield(index))
      index += 1
    end
    self
  end

  def to_ary = self
  def deconstruct = self

  def fill(*arguments)
    allowed = block_given? ? 0..2 : 1..3
    unless allowed.cover?(__len(arguments))
      raise ArgumentError, "wrong number of arguments (given #{__len(arguments)}, expected #{allowed})"
    end

    __require_unfrozen
    value = arguments.shift unless block_given?
    start, stop = __span_of(arguments[0], arguments[1])
    return __fill(value, start, stop) unless block_given?

    __fill(nil, stop, stop)
    start.upto(stop - 1) { |index| __store(index, yield(index)) }
    self
  end

  def to_h
    hash = {}
    index = 0
    while index < __len(self)
      item = block_given? ? yield(__at(self, index)) : __at(self, index)
      pair = __try_array(item)
      raise TypeError, "wrong element type #{__class_name_of(item)} at #{index} (expected array)" unless pair
      raise ArgumentError, "wrong array length at #{index} (expected 2, was #{__len(pair)})" unless __len(pair) == 2

      hash[__at(pair, 0)] = __at(pair, 1)
      index += 1
    end
    hash
  end

  def zip(*others)
    columns = others.map { |other| __try_array(other) || __first_of(other, __len(self)) }
    rows = __array_for(__len(self)) unless block_given?
    spread = block_given? && __yielded_arity > 1
    return __each_beside(__at(columns, 0)) { |item, other| yield item, other } if spread && __len(columns) == 1

    index = 0
    while index < __len(self)
      row = __array_for(__len(columns) + 1)
      __push(row, __at(self, index))
      column = -1
      __push(row, __at(columns, column).at(index)) while (column += 1) < __len(columns)
      index += 1
      next __push(rows, row) if rows

      spread ? yield(*row) : yield(row)
    end
    rows
  end

  def __each_beside(others)
    index = -1
    yield __at(self, index), others.at(index) while (index += 1) < __len(self)
  end

  def __first_of(source, count)
    items = []
    __require_each(source).__send__(:each) { |*values| break if (items << __pack(values)).size == count } if count > 0
    items
  end

  def shuffle(random: Random) = __copy.shuffle!(random: random)

  def shuffle!(random: Random)
    __require_unfrozen
    random = Random.__default if __identical?(random, Random)
    return random.__shuffle(self) if Random === random

    size = index = __len(self)
    while index > 1
      other = Random.__below(index, random)
      raise "modified during shuffle" unless __len(self) == size

      item = __at(self, index -= 1)
      __store(index, __at(self, other))
      __store(other, item)
    end
    self
  end

  def sample(count = (single = true), random: Random)
    size = __len(self)
    return at(size < 2 ? 0 : Random.__below(size, random)) if single

    count = __as_index(count)
    raise ArgumentError, "negative sample number" if count < 0

    count = size if count > size
    random = Random.__default if __identical?(random, Random)
    return __sample_by(random.__draws(size, count)) if Random === random

    __sample_by(Array.new(count) { |drawn| Random.__below(size - drawn, random) })
  end
end
