# The methods of Kernel that yield.
module Kernel
  def itself = self
  def nil? = false
  def !~(other) = __send__(:=~, other) ? false : true

  def tap
    yield self
    self
  end

  def then
    return __enum(:then) { 1 } unless block_given?

    yield self
  end
  alias yield_self then

  module_function

  def loop
    return __enum(:loop) { Float::INFINITY } unless block_given?

    begin
      yield while true # rubocop:disable Lint/LiteralAsCondition
    rescue StopIteration => e
      e.result
    end
  end
end
