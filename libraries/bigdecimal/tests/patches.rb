# A script's own methods change no other method.
require "bigdecimal"
class BigDecimal
  def to_s(*) = "patched"
  def sum(*) = :own
  def order(*) = :own
  def remainder(*) = :own
  def <=>(_other) = nil
end
number = BigDecimal("7.5")
p number, number + 1, number % 2, number.divmod(2), number > 7, number == 7.5, number._dump, number.sum, number.instance_variables
