# A refinement changes nothing for code that does not use it, and all of its names for code that does, hot or not.
class Box
  def label = :plain
  def other = :other
end

def outside(box) = [box.send(:label), box.respond_to?(:extra), [box].map(&:label), !box, box != 1, box.nil?]

box = Box.new
p Array.new(500) { outside(box) }.uniq

module Fancy
  refine Box do
    def label = :fancy
    def ! = :negated
  end
end

using Fancy

def inside(box) = [box.send(:label), box.send(:other), box.respond_to?(:extra), [box].map(&:label), !box, box != 1, box.nil?]

p Array.new(500) { [outside(box), inside(box)] }.uniq

module Fancy
  refine Box do
    def extra = 1
    def other = :later
    def !=(_) = :unequal
    def nil? = :perhaps
  end
end

p Array.new(500) { [outside(box), inside(box)] }.uniq
