# Classes, modules, keywords and pattern matching.
module Measured
  include Comparable

  def <=>(other) = area <=> other.area
  def to_s = format("%-9s %6.2f", self.class.name, area)
end

class Circle
  include Measured
  attr_reader :radius

  def initialize(radius:) = @radius = radius
  def area = Math::PI * radius**2
  def deconstruct_keys(_) = { radius: }
end

Rectangle = Data.define(:width, :height) do
  include Measured

  def area = width * height
end

def describe(shape)
  case shape
  in Circle(radius:) then "round, #{radius * 2} across"
  in Rectangle(width:, height: ^width) then "square"
  in Rectangle(width:, height:) then "#{width} by #{height}"
  end
end

shapes = [Circle.new(radius: 2), Rectangle.new(3, 3), Rectangle.new(width: 2, height: 8)]
shapes.sort.each { |shape| puts "#{Measured.instance_method(:to_s).bind_call(shape)}  #{describe(shape)}" }
