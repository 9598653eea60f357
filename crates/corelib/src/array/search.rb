# Array's loops that look for an element or count them.
class Array
  def index(wanted = (by_block = true))
    return __index_of(__unused_block(wanted, block_given?)) unless by_block
    return __enum(:index) unless block_given?

    index = 0
    while index < __len(self)
      return index if yield __at(self, index)

      index += 1
    end
  end
  alias find_index index

  def rindex(wanted = (by_block = true))
    return __last_index_of(__unused_block(wanted, block_given?)) unless by_block
    return __enum(:rindex) unless block_given?

    index = __len(self)
    while index > 0
      index -= 1
      return index if yield __at(self, index)

      index = __len(self) if index > __len(self)
    end
  end

  def find(if_none = nil)
    return __enum(:find, *[if_none].compact) unless block_given?

    index = 0
    while index < __len(self)
      item = __at(self, index)
      return item if yield item

      index += 1
    end
    if_none&.__send__(:call)
  end
  alias detect find

  def rfind(if_none = nil)
    return __enum(:rfind, *[if_none].compact) unless block_given?

    reverse_each { |item| return item if yield item }
    if_none&.__send__(:call)
  end

  def count(wanted = (by_block = true))
    return __count_of(__unused_block(wanted, block_given?)) unless by_block
    return __len(self) unless block_given?

    index = count = 0
    while index < __len(self)
      count += 1 if yield __at(self, index)
      index += 1
    end
    count
  end

  def any?(pattern = (plain = true))
    __unused_block(pattern, block_given?) unless plain
    index = 0
    while index < __len(self)
      item = __at(self, index)
      return true if plain ? (block_given? ? yield(item) : item) : pattern.__send__(:===, item)

      index += 1
    end
    false
  end
  alias __any? any?

  def all?(pattern = (plain = true))
    __unused_block(pattern, block_given?) unless plain
    index = 0
    while index < __len(self)
      item = __at(self, index)
      return false unless plain ? (block_given? ? yield(item) : item) : pattern.__send__(:===, item)

      index += 1
    end
    true
  end

  def none?(pattern = (plain = true), &block) = !(plain ? __any?(&block) : __any?(pattern, &block))

  def one?(pattern = (plain = true))
    __unused_block(pattern, block_given?) unless plain
    count = 0
    __any? { |item| (plain ? (block_given? ? yield(item) : item) : pattern.__send__(:===, item)) && (count += 1) > 1 }
    count == 1
  end

  def bsearch(&block)
    return __enum(:bsearch) unless block_given?

    index = bsearch_index(&block)
    index && self[index]
  end

  def bsearch_index
    return __enum(:bsearch_index) unless block_given?

    __bisect(0, __len(self)) { |index| yield at(index) }
  end

  def fetch(index, default = (required = true))
    __warn_always("block supersedes default value argument") if block_given? && !required
    offset = __as_index(index)
    size = __len(self)
    return __at(self, offset < 0 ? offset + size : offset) if offset < size && offset >= -size
    return yield index if block_given?
    raise IndexError, "index #{offset} outside of array bounds: #{-size}...#{size}" if required

    default
  end

  def fetch_values(*indices, &block) = indices.map { |index| __send__(:fetch, index, &block) }
end
