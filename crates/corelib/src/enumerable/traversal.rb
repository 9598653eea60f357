# Enumerable's other ways to walk the elements: numbered, backward, repeatedly or in groups.
module Enumerable
  def each_with_index(*arguments, &block)
    return __enum(:each_with_index, *arguments) { __known_size } unless block_given?
    return __each_for_with_index(&block) if __len(arguments) == 0 && __plain_array?

    index = -1
    if __len(arguments) == 0
      __each_item { |item| yield item, index += 1 }
    else
      __send__(:each, *arguments) { |*values| yield __pack(values), index += 1 }
    end
    self
  end

  def each_with_object(memo, &block)
    return __enum(:each_with_object, memo) { __known_size } unless block_given?
    return __each_for_with_object(memo, &block) if __plain_array?

    __each_item { |item| yield item, memo }
    memo
  end

  def each_entry(*arguments, &block)
    return __enum(:each_entry, *arguments) { __known_size } unless block_given?

    is_fitted = __block_counts?
    __send__(:each, *arguments) do |*values|
      next yield if __len(values) == 0
      next yield(__at(values, 0)) if __len(values) == 1

      is_fitted ? yield(*block.__fitted(values)) : yield(values)
    end
    self
  end

  def reverse_each(*arguments, **options, &block)
    return __enum(:reverse_each, *arguments, **options) { __known_size } unless block_given?

    __items(*arguments, **options).reverse_each(&block)
    self
  end

  def cycle(count = nil, &block)
    return __enum(:cycle, *[count].compact) { __cycle_size(count) } unless block_given?
    return if !count.nil? && (count = __as_index(count)) <= 0
    return __counting_values(block) { |items, body| items.cycle(count, &body) } if __block_counts? && !__yields_singly?

    items = []
    __each_item do |item|
      __push(items, item)
      yield item
    end
    items.cycle(count && count - 1, &block)
  end

  def each_slice(size)
    size = __as_index(size)
    raise ArgumentError, "invalid slice size" if size <= 0
    return __enum(:each_slice, size) { __slice_count(size) } unless block_given?

    slice = nil
    __each_item do |item|
      __push(slice ||= __array_for(size < 64 ? size : 64), item)
      next if __len(slice) < size

      full = slice
      slice = nil
      yield full
    end
    yield slice if slice
    self
  end

  def __slice_count(size)
    total = __known_size
    total.nil? || total == Float::INFINITY ? total : (total + size - 1).div(size)
  end

  def each_cons(size)
    size = __as_index(size)
    raise ArgumentError, "invalid size" if size <= 0
    return __enum(:each_cons, size) { __window_count(size) } unless block_given?

    window = []
    __each_item do |item|
      window.shift if __len(window) == size
      __push(window, item)
      yield window.__copy if __len(window) == size
    end
    self
  end

  def __window_count(size) = (total = __known_size) && [total - size + 1, 0].max

  def chunk(&block)
    return __enum(:chunk) { __known_size } unless block_given?

    Enumerator.new { |out| __each_chunk(out, &block) }
  end

  def __each_chunk(out)
    current = nil
    __each_item do |item|
      key = yield item
      dropped = key.nil? || :_separator == key
      if Symbol === key && key.start_with?("_") && !dropped && key != :_alone
        raise "symbols beginning with an underscore are reserved"
      end
      next current[1] << item if current && !dropped && :_alone != key && __equal?(current[0], key)

      out << current if current
      current = dropped ? nil : [key, [item]]
    end
    out << current if current
    nil
  end

  def slice_when
    raise ArgumentError, "tried to create Proc object without a block" unless block_given?

    __slices { |before, item| yield before, item }
  end

  def chunk_while
    raise ArgumentError, "tried to create Proc object without a block" unless block_given?

    __slices { |before, item| !yield(before, item) }
  end

  # An enumerator of runs of elements, split between two for which the block is true.
  def __slices
    Enumerator.new do |out|
      slice = nil
      __each_item do |item|
        next __push(slice, item) if slice && !yield(slice.last, item)

        out << slice if slice
        slice = [item]
      end
      out << slice if slice
      nil
    end
  end

  def slice_before(*pattern, &block)
    marker = __slice_marker(pattern, block)
    Enumerator.new do |out|
      slice = nil
      __each_item do |item|
        next __push(slice, item) if !marker.__send__(:===, item) && slice

        out << slice if slice
        slice = [item]
      end
      out << slice if slice
      nil
    end
  end

  def slice_after(*pattern, &block)
    marker = __slice_marker(pattern, block)
    Enumerator.new do |out|
      slice = []
      __each_item do |item|
        __push(slice, item)
        next unless marker.__send__(:===, item)

        out << slice
        slice = []
      end
      out << slice unless slice.empty?
      nil
    end
  end

  def __slice_marker(pattern, block)
    raise ArgumentError, "both pattern and block are given" if block && !pattern.empty?
    return block || pattern[0] if block || pattern.size == 1

    raise ArgumentError, "wrong number of arguments (given #{pattern.size}, expected 1)"
  end

  def chain(*others) = Enumerator::Chain.new(self, *others)
  def lazy = Enumerator::Lazy.allocate.__bind(self, :each, [], nil, -> { __known_size }).__describe(self, nil, [])
end
