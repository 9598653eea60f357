# Every kind of parameter and argument, and how `super` passes them on.
class Base
  def all(*list, **options, &block) = [list, options, block&.call]
  alias forwarded all
  alias anonymous all
  alias pair all
end

class Derived < Base
  def all(a, b = a + 1, *rest, z, key: b * 2, **others)
    a = :changed
    [1].map { super }.first
  end

  def forwarded(first, ...) = [super, Base.new.all(0, ...)]
  def anonymous(*, **, &) = Base.new.all(*, :end, extra: 1, **, &)
  def pair((a, b), c) = [a, b, super(), super { :given }]
end

object = Derived.new
p object.all(1, 9), object.all(1, 2, 3, 4, key: 5, more: 6) { :block }
p object.forwarded(1, 2, k: 3) { 4 }, object.anonymous(1, k: 2) { 3 }, object.pair([1, 2], 3)

list, empty = [1, 2], {}
p Base.new.all(*list, *nil, **empty), Base.new.all(*list, &(list << 3; nil)), Base.new.all("a" => 1, b: 2), [**empty]
x = 1
p({ x:, **{ y: 2 }, "z": 3 })

def each_way = [yield([1, [2, 3]]), yield(1, 2), yield(*[]), yield(key: 1)]
p each_way { |a| a }, each_way { |a,| a }, each_way { |a, (b, c)| [a, b, c] }, each_way { |*a, key: 0| [a, key] }
p each_way { it }, each_way { [_1, _2] }, ->(a, b = 2; local) { [a, b, local] }.(1)
