# Comparison operators for any class that defines <=>.
module Comparable
  def ==(other)
    return true if __identical?(self, other)

    __unless_visiting(:==, other) { __try_compare(self, other) } == 0
  end

  def <(other) = __order_of(__send__(:<=>, other), self, other) < 0
  def <=(other) = __order_of(__send__(:<=>, other), self, other) <= 0
  def >(other) = __order_of(__send__(:<=>, other), self, other) > 0
  def >=(other) = __order_of(__send__(:<=>, other), self, other) >= 0
  def between?(min, max) = __compare(self, min) >= 0 && __compare(self, max) <= 0

  def clamp(min, max = (ranged = true))
    if ranged
      raise TypeError, "wrong argument type #{__class_name_of(min)} (expected Range)" unless Range === min

      max = min.end
      raise ArgumentError, "cannot clamp with an exclusive range" if !max.nil? && min.exclude_end?

      min = min.begin
    end
    unless min.nil?
      if !max.nil? && __compare(min, max) > 0
        raise ArgumentError, "min argument must be less than or equal to max argument"
      end

      order = __compare(self, min)
      return order == 0 ? self : min if order <= 0
    end
    max.nil? || __compare(self, max) <= 0 ? self : max
  end
end
