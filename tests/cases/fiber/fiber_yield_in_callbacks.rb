# A fiber can pause inside any Ruby code that the runtime calls on its own: initialize,
# conversions, comparisons, hashing and blocks of core methods, with compaction meanwhile.
def ask(question) = Fiber.yield(question)

class Login
  attr_reader :user
  def initialize(prefix:) = @user = prefix + ask(:user)
end

class Remote
  def to_s = ask(:to_s)
  def inspect = ask(:inspect)
  def to_str = ask(:to_str)
  def hash = ask(:hash).size
  def ==(other) = ask(:==) == other
  def <=>(other) = ask(:<=>).size
  def method_missing(name) = name == :fetch ? ask(name) : super
  def respond_to_missing?(name, _) = name == :fetch
  def initialize_copy(_) = @copied = ask(:copy)
end

def drive(label, &body)
  fiber = Fiber.new(&body)
  questions = []
  value = fiber.resume
  while fiber.alive?
    questions << value
    GC.compact
    value = fiber.resume("reply#{questions.size}")
  end
  puts "#{label}: #{value.inspect} after #{questions}"
end

drive("initialize") { Array.new(2) { Login.new(prefix: "~").user } }
drive("interpolation") { "<#{Remote.new}|#{Remote.new}>" }
drive("format") { format("%s-%s-%s", "a" * 3, Remote.new, "z") }
drive("inspect") { { list: [Remote.new] }.inspect }
drive("to_str") { "head " + Remote.new }
drive("hash") { [[Remote.new].hash.class] }
drive("include?") { [Remote.new, Remote.new].include?("reply2") }
drive("max") { [Remote.new, Remote.new].each.max.class }
drive("method_missing") { Remote.new.fetch }
drive("dup") { Remote.new.dup.instance_variable_get(:@copied) }
drive("gsub") { "a-b".gsub(/\w/) { |letter| ask(letter) + $& } }
drive("sort_by") { %w[x y].sort_by { -ask(it)[-1].to_i } }
drive("default block") { Hash.new { |hash, key| hash[key] = ask(key) }[:missing] }

# gc-stress: 1
