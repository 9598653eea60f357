# Tight loops for the methods that Array would otherwise take from Enumerable.
#
# Enumerable's own call `each`, so these hand over to them when a script has replaced it.
class Array
  def each_with_index(*arguments)
    return super unless block_given? && __len(arguments) == 0 && __plain_each?

    index = 0
    while index < __len(self)
      yield __at(self, index), index
      index += 1
    end
    self
  end

  def each_with_object(memo)
    return super unless block_given? && __plain_each?

    index = 0
    while index < __len(self)
      yield __at(self, index), memo
      index += 1
    end
    memo
  end

  def filter_map
    return super unless block_given? && __plain_each?

    results = __array_for_some
    index = 0
    while index < __len(self)
      result = yield __at(self, index)
      __push(results, result) if result
      index += 1
    end
    results
  end

  def flat_map
    return super unless block_given? && __plain_each?

    results = []
    index = 0
    while index < __len(self)
      result = yield __at(self, index)
      inner = __try_array(result)
      inner ? results.concat(inner) : __push(results, result)
      index += 1
    end
    results
  end
  alias collect_concat flat_map

  def group_by
    return super unless block_given? && __plain_each?

    groups = {}
    index = 0
    while index < __len(self)
      item = __at(self, index)
      group = groups[key = yield(item)]
      group ? __push(group, item) : groups[key] = [item]
      index += 1
    end
    groups
  end

  def sort_by(&block)
    return super unless block_given? && __plain_each?

    items = __copy
    items.__sorted_by(items.__map(&block))
  end

  def __extreme_by(wanted)
    return super unless __plain_each?

    best = best_key = nil
    index = 0
    while index < __len(self)
      item = __at(self, index)
      key = yield item
      if index == 0 || __compare(key, best_key) == wanted
        best = item
        best_key = key
      end
      index += 1
    end
    best
  end

  def __fold(memo, seeded)
    return super unless __plain_each?

    index = seeded ? 0 : 1
    memo = __len(self) == 0 ? nil : __at(self, 0) unless seeded
    while index < __len(self)
      memo = yield memo, __at(self, index)
      index += 1
    end
    memo
  end
end
