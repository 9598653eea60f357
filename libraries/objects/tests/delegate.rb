require "delegate"

class Loud < SimpleDelegator
  def upcase = "#{super}!"
  def complain = raise(ArgumentError, format("%s", "from Kernel"))
end

loud = Loud.new(+"hi")
p loud, loud.upcase, loud.size, loud == "hi", loud.respond_to?(:chars), loud.respond_to?(:missing), loud.class
p loud.center(4, "-"), loud.encode("UTF-8", invalid: :replace), Marshal.load(Marshal.dump(loud)).upcase
loud.dup << "x"
p loud, loud.freeze.__getobj__.frozen?, (loud.complain rescue $!), (loud.missing rescue $!.class)

class Stack < DelegateClass(Array)
  def initialize = super([])
  def top = last
end

stack = Stack.new
stack.push(1, 2)
p stack, stack.top, stack.map { it * 2 }, stack.is_a?(Array), Stack.method_defined?(:push), [0, *stack]
p stack.sample(random: Random.new(1)).class, (stack.__setobj__(stack) rescue $!)
