# Array's loops that visit, transform and filter.
#
# Each reads the length again in every round, since the block may change the array.
class Array
  def each
    return __enum(:each) { __len(self) } unless block_given?

    index = 0
    while index < __len(self)
      yield __at(self, index)
      index += 1
    end
    self
  end

  def each_index
    return __enum(:each_index) { __len(self) } unless block_given?

    index = 0
    while index < __len(self)
      yield index
      index += 1
    end
    self
  end

  def reverse_each
    return __enum(:reverse_each) { __len(self) } unless block_given?

    index = __len(self)
    while index > 0
      index -= 1
      yield __at(self, index)
      index = __len(self) if index > __len(self)
    end
    self
  end

  def cycle(count = nil, &block)
    return __enum(:cycle, *[count].compact) { __cycle_size(count, __len(self)) } unless block_given?

    count = __as_index(count) unless count.nil?
    each(&block) while __len(self) > 0 && (count.nil? || (count -= 1) >= 0)
  end

  def map
    return __enum(:map) { __len(self) } unless block_given?

    results = __array_for(__len(self))
    index = 0
    while index < __len(self)
      __push(results, yield(__at(self, index)))
      index += 1
    end
    results
  end
  alias collect map
  alias __each_for_map map

  def map!
    return __enum(:map!) { __len(self) } unless block_given?

    __require_unfrozen
    index = 0
    while index < __len(self)
      __store(index, yield(__at(self, index)))
      index += 1
    end
    self
  end
  alias collect! map!

  def select
    return __enum(:select) { __len(self) } unless block_given?

    kept = __array_for_some
    index = 0
    while index < __len(self)
      item = __at(self, index)
      __push(kept, item) if yield item
      index += 1
    end
    kept
  end
  alias filter select

  def reject
    return __enum(:reject) { __len(self) } unless block_given?

    kept = __array_for_some
    index = 0
    while index < __len(self)
      item = __at(self, index)
      __push(kept, item) unless yield item
      index += 1
    end
    kept
  end

  def select!(&block) = block_given? ? __sift(true, &block) : __enum(:select!) { __len(self) }
  alias filter! select!
  def reject!(&block) = block_given? ? __sift(false, &block) : __enum(:reject!) { __len(self) }
  def keep_if(&block) = block_given? ? __sift(true, &block) || self : __enum(:keep_if) { __len(self) }
  def delete_if(&block) = block_given? ? __sift(false, &block) || self : __enum(:delete_if) { __len(self) }

  # Keeps the elements whose verdict is `wanted`; nil if that is all of them.
  def __sift(wanted)
    __require_unfrozen
    index = kept = 0
    begin
      while index < __len(self)
        item = __at(self, index)
        if yield(item) ? wanted : !wanted
          __store(kept, item) if kept != index
          kept += 1
        end
        index += 1
      end
    ensure
      __cut(kept, index - kept) if kept != index
    end
    self if kept != index
  end

  def take_while
    return __enum(:take_while) unless block_given?

    index = 0
    index += 1 while index < __len(self) && yield(__at(self, index))
    __slice(0, index)
  end

  def drop_while
    return __enum(:drop_while) unless block_given?

    index = 0
    index += 1 while index < __len(self) && yield(__at(self, index))
    __slice(index, __len(self)) || []
  end

  def sum(initial = 0, &block) = block_given? ? map(&block).__sum(initial) : __sum(initial)

  def sort_by!(&block)
    return __enum(:sort_by!) { __len(self) } unless block_given?

    __require_unfrozen
    __len(self) > 1 ? __replace(__send__(:sort_by, &block)) : self
  end

  def minmax(&block) = block_given? ? super : [min, max]
end
