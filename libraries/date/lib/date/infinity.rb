# frozen_string_literal: true

class Date
  # An end for a range of dates, from before Ruby had Float::INFINITY. With no sign it is not a number.
  class Infinity < Numeric
    def initialize(sign = 1)
      super()
      @sign = sign <=> 0
    end

    def zero? = false
    def finite? = false
    def infinite? = @sign.nonzero?
    def nan? = @sign.zero?
    def abs = self.class.new
    def -@ = self.class.new(-@sign)
    def +@ = self.class.new(@sign)
    def to_f = nan? ? 0 : @sign * Float::INFINITY
    def coerce(other) = other.is_a?(Numeric) ? [-@sign, @sign] : super

    def <=>(other)
      return @sign <=> (other.infinite? || 0) if other.is_a?(Infinity) || (other.is_a?(Float) && other.infinite?)

      @sign if other.is_a?(Numeric) || other.is_a?(Date)
    end
  end
end
