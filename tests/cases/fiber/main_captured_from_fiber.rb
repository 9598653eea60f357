# With no script on its own stack, a fiber's `eval` may take the locals of the main program, which is suspended.
def churn
  GC.start(full_mark: false)
  Array.new(1000) { [1, 2, 3, 4, 5, 6, 7] }
  "1"
end

def wipe = [[1], [2], [3], [4]].map { it.map { |item| [item] } }

def capture
  steps = ->(_) { churn } >> method(:eval) >> ->(_) { wipe; churn }
  Fiber.new(&steps).resume(nil)
rescue RuntimeError
  # Ruby refuses. Either way, the main program must go on.
end

kept = 5
capture
GC.start
p(-> { kept }.call)

# gc-stress: 1
