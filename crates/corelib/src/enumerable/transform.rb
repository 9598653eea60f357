# Enumerable's methods that make a new collection from the elements.
module Enumerable
  def to_a(*arguments, **options)
    items = []
    if __len(arguments) == 0 && options.empty?
      __each_item { |item| __push(items, item); nil }
    else
      each(*arguments, **options) { |*values| __push(items, __pack(values)); nil }
    end
    items
  end
  alias entries to_a
  alias __items to_a

  def to_h(*arguments)
    hash = {}
    each(*arguments) { |*values| hash.__store_pair(block_given? ? yield(*values) : __pack(values)) }
    hash
  end

  def to_set(set_class = (plain = true; Set), *arguments, &block)
    __warn_always("passing arguments to Enumerable#to_set is deprecated") if !plain && Warning[:deprecated]
    set_class.new(self, *arguments, &block)
  end

  def map
    return __enum(:map) { __known_size } unless block_given?

    if __yields_singly?
      results = __array_expecting(size)
      each { |item| __push(results, yield(item)) }
    else
      results = []
      each { |*values| __push(results, yield(*values)); nil }
    end
    results
  end
  alias collect map

  def flat_map
    return __enum(:flat_map) { __known_size } unless block_given?

    results = []
    each do |*values|
      result = yield(*values)
      inner = __try_array(result)
      inner ? results.concat(inner) : __push(results, result)
    end
    results
  end
  alias collect_concat flat_map

  def filter_map
    return __enum(:filter_map) { __known_size } unless block_given?

    results = []
    each do |*values|
      result = yield(*values)
      __push(results, result) if result
    end
    results
  end

  def select
    return __enum(:select) { __known_size } unless block_given?

    kept = []
    __each_item { |item| __push(kept, item) if yield item }
    kept
  end
  alias filter select
  alias find_all select

  def reject
    return __enum(:reject) { __known_size } unless block_given?

    kept = []
    __each_item { |item| __push(kept, item) unless yield item }
    kept
  end

  def grep(pattern)
    results = []
    __each_item { |item| __push(results, block_given? ? yield(item) : item) if __grep?(pattern, item, block_given?) }
    results
  end

  def grep_v(pattern)
    results = []
    __each_item do |item|
      __push(results, block_given? ? yield(item) : item) unless __grep?(pattern, item, block_given?)
    end
    results
  end

  # Only a block can see the match, so without one `$~` is left alone.
  def __grep?(pattern, item, observed)
    return pattern === item unless !observed && Regexp === pattern && __builtin?(pattern, :===)

    pattern.match?(Symbol === item ? item : String.try_convert(item))
  end

  def compact = __items.compact

  def uniq
    seen = {}
    each do |*values|
      key = block_given? ? yield(*values) : __pack(values)
      seen[key] = __pack(values) unless seen.key?(key)
    end
    seen.values
  end

  def partition
    return __enum(:partition) { __known_size } unless block_given?

    accepted = []
    rejected = []
    __each_item { |item| __push(yield(item) ? accepted : rejected, item) }
    [accepted, rejected]
  end

  def group_by
    return __enum(:group_by) { __known_size } unless block_given?

    groups = {}
    __each_item do |item|
      key = yield item
      group = groups[key]
      group ? __push(group, item) : groups[key] = [item]
    end
    groups
  end

  def tally(counts = {})
    counts = Hash.try_convert(counts) || {}.replace(counts)
    counts.__require_unfrozen
    __each_item do |item|
      count = counts.__get(item) || 0
      raise TypeError, "wrong argument type #{__class_name_of(count)} (expected Integer)" unless Integer === count

      counts.__store(item, count + 1)
    end
    counts
  end

  def zip(*others)
    partners = __zip_partners(others)
    rows = [] unless block_given?
    spread = block_given? && (others.empty? || __yielded_arity > 1)
    index = -1
    __each_item do |item|
      row = __zip_row(item, partners, index += 1)
      next __push(rows, row) if rows

      spread ? yield(*row) : yield(row)
    end
    rows
  end

  # Arrays if all of `others` are; otherwise enumerators, which are read only as far as needed.
  def __zip_partners(others)
    arrays = others.map { |other| __try_array(other) }
    arrays.all? ? arrays : others.map { |other| __require_each(other).to_enum(:each) }
  end

  def __zip_row(item, partners, index)
    row = [item]
    partners.each_index do |place|
      partner = partners[place]
      __push(row, Array === partner ? partner[index] : partner&.next)
    rescue StopIteration
      __push(row, partners[place] = nil)
    end
    row
  end

  def first(count = (single = true))
    return __take(count) unless single

    __each_item { |item| return item }
    nil
  end

  def take(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to take negative size" if count < 0

    items = []
    return items if count == 0

    __each_item do |item|
      __push(items, item)
      return items if __len(items) == count
    end
    items
  end
  alias __take take

  def take_while
    return __enum(:take_while) unless block_given?

    items = []
    each { |*values| yield(*values) ? __push(items, __pack(values)) : (return items) }
    items
  end

  def drop(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to drop negative size" if count < 0

    items = []
    __each_item { |item| count > 0 ? count -= 1 : __push(items, item) }
    items
  end

  def drop_while
    return __enum(:drop_while) unless block_given?

    items = []
    __each_item { |item| __push(items, item) if __len(items) > 0 || !yield(item) }
    items
  end
end
