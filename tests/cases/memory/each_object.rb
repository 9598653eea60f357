# ObjectSpace lists living objects by class.
class Animal; end
class Dog < Animal; end

kept = Array.new(30) { |i| i.even? ? Dog.new : Animal.new }
p ObjectSpace.each_object(Dog).count, ObjectSpace.each_object(Animal) { }
p ObjectSpace.each_object(Animal).to_a.sort_by(&:object_id) == kept.sort_by(&:object_id)
p ObjectSpace.each_object(Animal.singleton_class).map(&:name).compact.sort

before = ObjectSpace.count_objects
GC.disable
strings = Array.new(5000) { |i| "text #{i}" }
after = ObjectSpace.count_objects
p after[:T_STRING] >= strings.size, after[:TOTAL] >= after[:FREE], before.key?(:T_ARRAY)
p GC.stat_heap(0, :slot_size).positive?, GC.stat_heap.size > 1
