# `using` gives the main program new code and caches while it is still filling one of the old.
module Refined
  refine(Integer) { def unused = 1 }
end

def wipe = [[1, 2, 3, 4].map { it }, 5, 6, 7]

steps = ->(_) { Refined } >> method(:using) >> ->(_) { GC.start } >> ->(_) { Object.const_set(:Late, 5) }
Object.define_singleton_method(:const_missing, &steps.method(:call))
wipe
begin
  p Late
rescue RuntimeError
  # Ruby refuses `using` there.
  p 5
end

# gc-stress: 1
