# The only code that names the keyword dies before the closure passes it on.
def show(*arguments, **keywords) = p([arguments, keywords])
def defer(...) = -> { show(...) }

later = eval("defer(1, only_named_here: 2)")
[1].map { [it] * 3 }
3.times { GC.start }
later.call
eval("show(first_new: 1, second_new: 2, third_new: 3, fourth_new: 4)")
later.call

# gc-stress: 1
