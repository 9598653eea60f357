# Hash's loops that visit and search its entries.
class Hash
  # Yields the position of each entry.
  def __walk
    position = __begin_walk
    begin
      while position
        yield position
        position = __position_after(position)
      end
    ensure
      __end_walk
    end
    self
  end

  # Yields each key and value as two arguments.
  def __each_entry
    position = __begin_walk
    begin
      while position
        yield __key_at(position), __value_at(position)
        position = __position_after(position)
      end
    ensure
      __end_walk
    end
    self
  end

  def each(&block)
    return __enum(:each) { size } unless block_given?

    __block_spreads? ? __each_entry(&block) : __each_entry { |key, value| yield [key, value] }
  end
  alias each_pair each

  def each_key
    return __enum(:each_key) { size } unless block_given?

    __walk { |position| yield __key_at(position) }
  end

  def each_value
    return __enum(:each_value) { size } unless block_given?

    __walk { |position| yield __value_at(position) }
  end

  # What Enumerable#map does where the block takes each key and value apart anyway.
  def __each_for_map
    return unless __yielded_arity > 1

    results = __array_for(size)
    __each_entry { |key, value| __push(results, yield(key, value)) }
    results
  end

  def any?(pattern = (plain = true))
    return !empty? if plain && !block_given?

    __unused_block(pattern, block_given?) unless plain
    spread = plain && __block_spreads?
    __each_entry do |key, value|
      return true if spread ? yield(key, value) : plain ? yield([key, value]) : pattern.__send__(:===, [key, value])
    end
    false
  end

  def fetch(key, default = (required = true))
    __warn_always("block supersedes default value argument") if !required && block_given?
    value = __get(key)
    return value if value || __key?(key)
    return yield key if block_given?

    required ? __key_error(key) : default
  end
  alias __fetch fetch

  def fetch_values(*keys, &block) = keys.map { |key| __fetch(key, &block) }
  def values_at(*keys) = keys.map { |key| __lookup(key) }

  def rassoc(wanted) = __find_entry { |_, value| __equal?(wanted, value) }
  def assoc(wanted) = __find_entry { |key, _| __equal?(wanted, key) }

  def __find_entry
    __each_entry { |key, value| return [key, value] if yield key, value }
    nil
  end
end
