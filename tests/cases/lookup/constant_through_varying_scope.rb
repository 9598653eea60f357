# `expression::NAME` looks in whatever the expression gives on that call,
# while a bare NAME in a shared method stays lexical.
module Shape
  SIDES = 0

  def sides = self.class::SIDES
  def lexical_sides = SIDES
  def style = self.class::Style.new.name
  def rounded? = defined?(self.class::RADIUS)
end

class Triangle
  include Shape
  SIDES = 3
  class Style; def name = :sharp; end
end

class Square
  include Shape
  SIDES = 4
  class Style; def name = :boxy; end
end

class Circle
  include Shape
  RADIUS = 1
  Style = Struct.new(:name)
end

class Tile < Square; end

SHAPES = [Triangle.new, Square.new, Circle.new, Tile.new]

def report(label, &question)
  puts "#{label}: #{SHAPES.map { |shape| Array.new(200) { question.call(shape) }.uniq }}"
end

report "through the class", &:sides
report "lexical", &:lexical_sides
report "nested class", &:style
report "defined?", &:rounded?
Tile.const_set(:SIDES, 6)
report "subclass gains its own", &:sides

def sides_of(scope) = scope::SIDES
200.times { sides_of(Square) }
puts "not a module: #{(sides_of(4) rescue $!.message)}"
puts "absent: #{(sides_of(String) rescue $!.message)}"

# gc-stress: 1
