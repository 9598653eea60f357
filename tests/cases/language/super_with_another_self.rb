# `super` in a block that runs with another `self` needs that to have the method's module.
module Greeting
  def greet(other) = other.instance_exec { super(other) }
end

class Plain; def greet(_) = :plain; end
class Polite < Plain; include Greeting; end

p Polite.new.greet(Polite.new)
p((Polite.new.greet(Plain.new) rescue $!.class))
