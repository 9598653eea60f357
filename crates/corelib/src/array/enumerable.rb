# Tight loops that Enumerable's methods hand over to for an array whose `each` is the built-in one.
#
# Backtraces show a method whose name starts with `__each_for_` as the `each` that it stands in for.
class Array
  def __each_for_with_index
    index = 0
    while index < __len(self)
      yield __at(self, index), index
      index += 1
    end
    self
  end

  def __each_for_with_object(memo)
    index = 0
    while index < __len(self)
      yield __at(self, index), memo
      index += 1
    end
    memo
  end

  def __each_for_filter_map
    results = __array_for_some
    index = 0
    while index < __len(self)
      result = yield __at(self, index)
      __push(results, result) if result
      index += 1
    end
    results
  end

  def __each_for_flat_map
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

  def __each_for_group_by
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

  def __sort_by_index(&block)
    items = __copy
    keys = items.__each_for_map(&block)
    # The block may have added to the array.
    while __len(items) < __len(self)
      __push(items, item = __at(self, __len(items)))
      __push(keys, yield(item))
    end
    items.__sorted_by(keys)
  end

  def __each_for_extreme(wanted)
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

  def __each_for_fold(memo, seeded)
    index = seeded ? 0 : 1
    memo = __len(self) == 0 ? nil : __at(self, 0) unless seeded
    while index < __len(self)
      memo = yield memo, __at(self, index)
      index += 1
    end
    memo
  end
end
