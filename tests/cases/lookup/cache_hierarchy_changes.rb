# Warm call sites, including `super` sites, see modules and methods that enter
# the ancestor chain later, at any depth and on single objects.
class Animal
  def speak = "animal"
end

module Quiet; end
class Dog < Animal; include Quiet; end

class Puppy < Dog
  def speak = "puppy>#{super}"
end

DOG = Dog.new
OTHER = Dog.new
PUPPY = Puppy.new

def report(label)
  seen = Array.new(200) { [DOG.speak, OTHER.speak, PUPPY.speak] }
  puts "#{label}: #{seen.uniq.map { it.join(", ") }.join(" | ")}"
end

def layer(name) = Module.new { define_method(:speak) { "#{name}>#{super()}" } }

report "start"
Quiet.define_method(:speak) { "quiet>#{super()}" }
report "included module gains the method"
Quiet.include(layer("inner"))
report "module included into that module"
Dog.include(layer("included"))
report "include"
Animal.prepend(layer("front"))
report "prepend on the superclass"
class Dog
  def speak = "dog>#{super}"
end
report "defined in between"
DOG.extend(layer("extended"))
report "extend one object"
def OTHER.speak = "single"
report "singleton method"
class Animal
  def speak = "beast"
end
report "root redefined"

# gc-stress: 1
# switches: all
