# With collection disabled, a walk of the heap finds what has been allocated, as a memory profiler needs.
require "objspace"
Order = Struct.new(:id)

GC.start
GC.disable
before = GC.count
ObjectSpace.trace_object_allocations { 200.times { Order.new(_1) } }
found = ObjectSpace.each_object(Order).to_a
p found.size, found.map { ObjectSpace.allocation_sourceline(_1) }.uniq, GC.count - before
GC.enable
GC.start
p found.sum(&:id)

p((ObjectSpace::WeakKeyMap.new[:name] = 1)) rescue puts $!.message
