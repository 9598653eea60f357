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
    __members.each_with_index { |name, index| spread ? yield(name, __get(index)) : yield([name, __get(index)]) }
    self
  end

  def select(&block) = block_given? ? __values.select(&block) : __enum(:select) { __members.size }
  alias filter select

  def values_at(*selectors)
    selectors.flat_map { |selector| Range === selector ? __values.values_at(selector) : [__get(__as_index(selector))] }
  end
end
