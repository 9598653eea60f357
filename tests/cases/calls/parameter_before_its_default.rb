# `super` and `eval` can read a parameter whose default has not run yet.
class Base
  def positional(*arguments) = arguments
  def named(**keywords) = keywords.keys
end

class Derived < Base
  def positional(first = super, second = 1) = [first, second]
  def named(first: super, second: rand(1)) = [first, second]
end

def evaluated(first = eval("[second]"), second = 1) = [first, second]

p Derived.new.positional, Derived.new.named, evaluated

# gc-stress: 1
