# Each quick path must give way when what it assumed changes.
def kind(value)
  case value
  when 1, 2, :a then :first
  when "text", nil, true then :second
  when 2, -7, "é", :"a b" then :third
  else :other
  end
end
Like = Struct.new(:text) { def to_str = text; def ==(other) = text == other }
SUBJECTS = [1, 2, 2.0, 2r, -7, :a, "a", "text", Class.new(String).new("text"), "é", "é".b, :"a b", nil, true, false, Like.new("text")]
p SUBJECTS.map { kind(_1) }

class Counter
  @@shared = 1
  def self.shared = @@shared
  def self.bump = @count = (@count || 0) + 1
  def initialize(extra) = (@extra = extra if extra; @value = :set)
  def value = @value
  def padded(a, b = a * 2, c = nil) = [a, b, c]
  define_method(:made) { |x| [self.class, x] }
end
p [nil, 1, nil, 1].map { Counter.new(_1).value }, Counter.allocate.value
p Array.new(2) { [Counter.bump, Counter.shared] }, Counter.dup.bump, Counter.bump, Counter.instance_variables
Counter.class_variable_set(:@@shared, 2)
p Counter.shared, Array.new(2) { [Counter.new(1).padded(1), Counter.new(1).padded(1, 5), Counter.new(1).made(3)] }.uniq
copy = Counter.new(1).freeze.dup
copy.instance_variable_set(:@more, 2)
p copy.instance_variables, copy.frozen?

class Ghost < BasicObject
  def method_missing(name) = name
  def ! = :not
end
class Equal
  def ==(_) = true
end
plain = Object.new
p [nil, 1, plain, Ghost.new].map { [_1.nil?, !_1] }, [plain, Equal.new].map { [_1 != _1, _1 != 1] }
Equal.class_eval { private def secret = 1 }
p([Equal.new].map(&:secret)) rescue puts $!.message

class Symbol
  def ===(_) = true
end
p kind(99)
