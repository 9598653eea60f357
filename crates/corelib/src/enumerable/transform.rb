# Enumerable's methods that make a new collection from the elements.
#
# They yield a lone value without a splat, since that is quicker in the interpreter.
module Enumerable
  def to_a(*arguments, **options)
    items = []
    if __len(arguments) == 0 && options.empty?
      __each_item { |item| __push(items, item); nil }
    else
      __send__(:each, *arguments, **options) { |*values| __push(items, __pack(values)); nil }
    end
    items
  end
  alias entries to_a
  alias __items to_a

  def to_h(*arguments)
    hash = {}
    __send__(:each, *arguments) do |*values|
      hash.__store_pair(block_given? ? (__len(values) == 1 ? yield(__at(values, 0)) : yield(*values)) : __pack(values))
    end
    hash
  end

  def to_set(set_class = (plain = true; Set), *arguments, &block)
    __warn_always("passing arguments to Enumerable#to_set is deprecated") if !plain && Warning[:deprecated]
    set_class.__send__(:new, self, *arguments, &block)
  end

  def map(&block)
    return __enum(:map) { __known_size } unless block_given?
    return __each_for_map(&block) || __map_singly(&block) if __yields_singly?

    results = []
    if __block_counts? && __yields_pairs? && block.arity > 1
      __send__(:each) { |key, value| __push(results, yield(key, value)); nil }
    else
      __send__(:each) { |*values| __push(results, __len(values) == 1 ? yield(__at(values, 0)) : yield(*values)); nil }
    end
    results
  end
  alias collect map

  # Hash and Range have tight loops by this name. Each gives nil where it does not apply.
  def __each_for_map = nil

  def __map_singly
    results = __array_expecting(size)
    each { |item| __push(results, yield(item)) }
    results
  end

  def flat_map(&block)
    return __enum(:flat_map) { __known_size } unless block_given?
    return __each_for_flat_map(&block) if __plain_array?

    results = []
    __send__(:each) do |*values|
      result = __len(values) == 1 ? yield(__at(values, 0)) : yield(*values)
      inner = __try_array(result)
      inner ? results.concat(inner) : __push(results, result)
    end
    results
  end
  alias collect_concat flat_map

  def filter_map(&block)
    return __enum(:filter_map) { __known_size } unless block_given?
    return __each_for_filter_map(&block) if __plain_array?

    results = []
    __send__(:each) do |*values|
      result = __len(values) == 1 ? yield(__at(values, 0)) : yield(*values)
      __push(results, result) if result
    end
    results
  end

  def select(&block)
    return __enum(:select) { __known_size } unless block_given?
    return __counting_values(block) { |items, body| items.select(&body) } if __block_counts? && !__yields_singly?

    kept = []
    __each_item { |item| __push(kept, item) if yield item }
    kept
  end
  alias filter select
  alias find_all select

  def reject(&block)
    return __enum(:reject) { __known_size } unless block_given?
    return __counting_values(block) { |items, body| items.reject(&body) } if __block_counts? && !__yields_singly?

    kept = []
    __each_item { |item| __push(kept, item) unless yield item }
    kept
  end

  def grep(pattern, &block)
    return __counting_values(block) { |items, body| items.grep(pattern, &body) } if __block_counts? && !__yields_singly?

    results = []
    __each_item { |item| __push(results, block_given? ? yield(item) : item) if __grep?(pattern, item, block_given?) }
    results
  end

  def grep_v(pattern, &block)
    if __block_counts? && !__yields_singly?
      return __counting_values(block) { |items, body| items.grep_v(pattern, &body) }
    end

    results = []
    __each_item do |item|
      __push(results, block_given? ? yield(item) : item) unless __grep?(pattern, item, block_given?)
    end
    results
  end

  # Only a block can see the match, so without one `$~` is left alone.
  def __grep?(pattern, item, observed)
    return pattern.__send__(:===, item) unless !observed && Regexp === pattern && __builtin?(pattern, :===)

    pattern.match?(Symbol === item ? item : String.try_convert(item))
  end

  def compact = __items.compact

  def uniq
    seen = {}
    __send__(:each) do |*values|
      key = block_given? ? (__len(values) == 1 ? yield(__at(values, 0)) : yield(*values)) : __pack(values)
      seen[key] = __pack(values) unless seen.key?(key)
    end
    seen.values
  end

  def partition(&block)
    return __enum(:partition) { __known_size } unless block_given?
    return __counting_values(block) { |items, body| items.partition(&body) } if __block_counts? && !__yields_singly?

    accepted = []
    rejected = []
    __each_item { |item| __push(yield(item) ? accepted : rejected, item) }
    [accepted, rejected]
  end

  def group_by(&block)
    return __enum(:group_by) { __known_size } unless block_given?
    return __each_for_group_by(&block) if __plain_array?
    return __counting_values(block) { |items, body| items.group_by(&body) } if __block_counts? && !__yields_singly?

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

      counts.__store_uncopied(item, count + 1)
    end
    counts
  end

  def zip(*others, &block)
    partners = __zip_partners(others)
    rows = [] unless block_given?
    is_fitted = __block_counts?
    index = -1
    __each_item do |item|
      row = __zip_row(item, partners, index += 1)
      next __push(rows, row) if rows
      next yield(*row) if others.empty?

      is_fitted ? yield(*block.__fitted(row)) : yield(row)
    end
    rows
  end

  # Arrays if all of `others` are; otherwise enumerators, which are read only as far as needed.
  def __zip_partners(others)
    arrays = others.map { |other| __try_array(other) }
    arrays.all? ? arrays : others.map { |other| __require_each(other).__send__(:to_enum, :each) }
  end

  def __zip_row(item, partners, index)
    return [item, __at(partners, 0).at(index)] if __len(partners) == 1 && Array === __at(partners, 0)

    row = [item]
    partners.each_index do |place|
      partner = partners[place]
      __push(row, Array === partner ? partner[index] : partner&.__send__(:next))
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
    __send__(:each) do |*values|
      return items unless __len(values) == 1 ? yield(__at(values, 0)) : yield(*values)

      __push(items, __pack(values))
    end
    items
  end

  def drop(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to drop negative size" if count < 0

    items = []
    __each_item { |item| count > 0 ? count -= 1 : __push(items, item) }
    items
  end

  def drop_while(&block)
    return __enum(:drop_while) unless block_given?
    return __counting_values(block) { |items, body| items.drop_while(&body) } if __block_counts? && !__yields_singly?

    items = []
    __each_item { |item| __push(items, item) if __len(items) > 0 || !yield(item) }
    items
  end
end
