# Composed and curried callables work whatever `self` they are given.
double, next_one = ->(n) { n * 2 }, proc { |n| n + 1 }
ghost = Class.new { def respond_to_missing?(*) = true; def method_missing(_, n) = -n }.new.method(:negate)
all = [double >> next_one, next_one << double, double << 10.method(:+), ->(a, b) { a - b }.curry[9], ghost.to_proc]
p all.map { |callable| Object.new.instance_exec(3, &callable) }
p all.map { |callable| Class.new { define_method(:run, callable) }.new.run(3) }
