# What the loops over any collection share.
class BasicObject
  # The one element that several yielded values stand for.
  def __pack(values) = __len(values) > 1 ? values : __len(values) == 0 ? nil : __at(values, 0)

  # Yields each element as one value, however many `each` yields at a time.
  def __each_item(&block) = __yields_singly? ? each(&block) : __send__(:each) { |*values| yield __pack(values) }

  # Whether `each` is a Hash's, which yields a key and its value apart to a block that takes two.
  def __yields_pairs? = ::Hash === self && __plain_each?

  # For a `block` that can tell how many values it is given. Yields a source of the same elements, and a plain block
  # that hands each element on as the values that `each` yielded.
  def __counting_values(block, pairs = false)
    count = 1
    source = ::Enumerator::Generator.new do |out|
      __send__(:each) do |*values|
        count = pairs ? 2 : __len(values)
        out.yield(*values)
      end
    end
    body = ::Proc.new do |item|
      next block.call(item) if count == 1

      count == 0 ? block.call : block.call(*block.__fitted(item))
    end
    yield source, body
  end

  def __known_size = __responds?(self, :size) ? __send__(:size) : nil

  # An array with room for exactly `count` results, unless there are so many that the loop is surely left early.
  def __array_expecting(count) = ::Integer === count && count <= 1 << 27 ? __array_for(count) : []

  def __unused_block(argument, given)
    __warn_always("given block not used") if given
    argument
  end

  def __require_each(source)
    return source if __responds?(source, :each)

    raise ::TypeError, "wrong argument type #{__class_name_of(source)} (must respond to :each)"
  end

  def __cycle_size(count, size = __known_size)
    return size if size.nil? || size == 0
    return ::Float::INFINITY if count.nil?

    count = __as_index(count)
    count < 0 ? 0 : size * count
  end

  # Searches low...high as `bsearch` does, for the first integer that the block accepts or for one it calls a hit.
  def __bisect(low, high)
    found = nil
    while low < high
      middle = low + (high - low) / 2
      case (verdict = yield middle)
      when true then found = high = middle
      when false, nil then low = middle + 1
      when ::Numeric
        sign = __compare(verdict, 0)
        return middle if sign == 0

        sign < 0 ? high = middle : low = middle + 1
      else
        raise ::TypeError, "wrong argument type #{__class_name_of(verdict)} (must be numeric, true, false or nil)"
      end
    end
    found
  end
end
