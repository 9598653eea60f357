require "forwardable"
require "singleton"

class Stack
  extend Forwardable
  LIMITS = { depth: 3 }
  def_delegators :@items, :size, :<<, :[], :map
  def_delegator :@items, :last, :top
  def_delegator "self.class::LIMITS", :fetch, :limit
  def_delegator :items, :[]=
  delegate %i[first empty?] => :items

  def initialize = @items = []
  private def items = @items
end
stack = Stack.new
stack << 1 << 2
stack[2] = 3
p stack.size, stack.top, stack[0], stack.map { _1 * 2 }, stack.first(2), stack.limit(:width) { 0 }

reporter = Object.new.extend(SingleForwardable)
reporter.def_delegator "$stdout", :puts, :say
reporter.say "forwarded"

class Registry
  include Singleton
end
p Registry.instance.equal?(Registry.instance), Class.new(Registry).instance.equal?(Registry.instance)
[-> { Registry.new }, -> { Registry.instance.dup }].each do |attempt|
  attempt.call
rescue NoMethodError, TypeError => e
  puts e.message
end

module Geometry
  extend SingleForwardable
  def_single_delegator Math, :sqrt
end
p Geometry.sqrt(9)
