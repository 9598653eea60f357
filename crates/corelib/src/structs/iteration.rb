# Struct's loops over its members.
class Struct
  def each
    return __enum(:each) { __members.size } unless block_given?

    __members.each_index { |index| yield __get(index) }
    self
  end

  def each_pair
    return __enum(:each_pair) { __members.size } unless block_given?

    spread = __block_spreads?
    __members.__each_for_with_index { |name, index| spread ? yield(name, __get(index)) : yield([name, __get(index)]) }
    self
  end

  def select(*extra, &block)
    raise ArgumentError, "wrong number of arguments (given #{__len(extra)}, expected 0)" if __len(extra) > 0

    block_given? ? __values.select(&block) : __enum(:select) { __members.size }
  end
  alias filter select

  def values_at(*selectors)
    selectors.__each_for_flat_map do |selector|
      Range === selector ? __values.values_at(selector) : [__get(__as_index(selector))]
    end
  end
end
