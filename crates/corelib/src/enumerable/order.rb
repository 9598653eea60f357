# Enumerable's methods that sort the elements or find the extremes.
module Enumerable
  def sort(&block) = __items.sort(&block)

  def sort_by(&block)
    return __enum(:sort_by) { __known_size } unless block_given?
    return __sort_by_index(&block) if __plain_array?
    return __counting_values(block) { |items, body| items.sort_by(&body) } if __block_counts? && !__yields_singly?

    items = []
    keys = []
    __each_item do |item|
      key = yield item
      __push(items, item)
      __push(keys, key)
    end
    items.__sorted_by(keys)
  end
  alias __sort_by sort_by

  def min(count = nil, &block) = count.nil? ? __extreme(-1, &block) : __items.min(count, &block)
  def max(count = nil, &block) = count.nil? ? __extreme(1, &block) : __items.max(count, &block)

  def minmax(&block)
    items = __items
    [items.min(&block), items.max(&block)]
  end

  def __extreme(wanted)
    __fold(nil, false) do |best, item|
      order = block_given? ? __order_of(yield(item, best), item, best) : __compare(item, best)
      order == wanted ? item : best
    end
  end

  def min_by(count = nil, &block)
    return __enum(:min_by, *[count].compact) { __known_size } unless block_given?
    return __each_for_extreme(-1, &block) if count.nil? && __plain_array?

    count.nil? ? __extreme_by(-1, &block) : __leading(count) { __sort_by(&block) }
  end

  def max_by(count = nil, &block)
    return __enum(:max_by, *[count].compact) { __known_size } unless block_given?
    return __each_for_extreme(1, &block) if count.nil? && __plain_array?

    count.nil? ? __extreme_by(1, &block) : __leading(count) { __sort_by(&block).reverse! }
  end

  def minmax_by(&block)
    return __enum(:minmax_by) { __known_size } unless block_given?
    return __counting_values(block) { |items, body| items.minmax_by(&body) } if __block_counts? && !__yields_singly?

    pairs = []
    __each_item { |item| __push(pairs, [yield(item), item]) }
    [-1, 1].map { |wanted| pairs.__each_for_extreme(wanted) { |key, _| key }&.last }
  end

  def __extreme_by(wanted, &block)
    if __block_counts? && !__yields_singly?
      return __counting_values(block) { |items, body| items.__extreme_by(wanted, &body) }
    end

    best = best_key = found = nil
    __each_item do |item|
      key = yield item
      next if found && __compare(key, best_key) != wanted

      best = item
      best_key = key
      found = true
    end
    best
  end

  def __leading(count)
    count = __as_index(count)
    raise ArgumentError, "negative size (#{count})" if count < 0

    count == 0 ? [] : yield.first(count)
  end
end
