# A block given to `new` reaches initialize (also through super and `...`), can break out of
# `new`, outlives the call when stored, and never leaks into a call that has no block.
class Task
  attr_reader :result

  def initialize(input)
    @result = block_given? ? yield(input) : :no_block
  end
end

class Inheriting < Task
  def initialize(input) = super
end

class Withholding < Task
  def initialize(input) = super(input, &nil)
end

class Nesting
  attr_reader :inner
  def initialize = @inner = Task.new(1)
end

class Deferred
  attr_reader :action
  def initialize(&action) = @action = action
end

def forward(...) = Task.new(...)
def pass(&) = Task.new(4, &)
def leave_early = Task.new(1) { return :returned }

def counter
  count = 0
  [Deferred.new { count += 1 }, Deferred.new { count }]
end

def report(label) = puts("#{label}: #{Array.new(200) { |i| yield i }.uniq}")

report("literal") { Task.new(2) { |n| n * 3 }.result }
report("symbol") { Task.new(2, &:succ).result }
report("implicit super") { Inheriting.new(2) { it + 10 }.result }
report("super with &nil") { Withholding.new(2) { :unused }.result }
report("inner new") { Nesting.new { :unused }.inner.result }
report("forwarded") { |i| (i.even? ? forward(3) { _1 * _1 } : forward(3)).result }
report("anonymous") { |i| (i.even? ? pass { -it } : pass).result }
report("break") { Task.new(1) { break :broke } }
report("next") { Task.new(1) { next :skipped }.result }
report("return") { leave_early }
report("stored") { up, read = counter; 3.times { up.action.call }; read.action.call }
report("same proc") { action = -> {}; Deferred.new(&action).action.equal?(action) }
report("stored break") do
  Deferred.new { break }.action.call
rescue LocalJumpError => e
  e.message
end

# gc-stress: 1
# switches: all
