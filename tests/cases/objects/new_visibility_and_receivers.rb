# One `receiver.new` call site serves classes, modules and plain objects,
# and honours a `new` that becomes private or undefined after the site is warm.
class Token
  def initialize(id) = @id = id
  def to_s = "Token #{@id}"
  def self.issue = new(:bare)
  def self.issue_through_self = self.new(:self)
end

module Factory
  def self.new(id) = "Factory #{id}"
  def self.to_s = "Factory"
end

class Maker
  def new(id) = "Maker #{id}"
end

class Ghost
  def method_missing(name, *args) = "Ghost #{name} #{args}"
end

def build(receiver) = receiver.new(1)

def attempt(label)
  puts "#{label}: #{yield}"
rescue NoMethodError, TypeError => e
  puts "#{label}: #{e.class}: #{e.message}"
end

receivers = [Token, Factory, Maker.new, Ghost.new]
200.times { build(Token) }
attempt("mixed") { Array.new(200) { |i| build(receivers[i % 4]).to_s }.uniq }
attempt("nil") { build(nil) }
attempt("integer") { build(3) }
attempt("module") { build(Comparable) }
attempt("Integer") { build(Integer) }
attempt("Symbol") { build(Symbol) }
attempt("singleton class") { build(Token.new(0).singleton_class) }
attempt("safe navigation") { [Token, nil, Token].map { |k| k&.new(2)&.to_s } }

200.times { build(Token); Token.issue; Token.issue_through_self }
Token.private_class_method :new
attempt("private") { build(Token) }
attempt("private, bare call") { Token.issue }
attempt("private, self call") { Token.issue_through_self }
attempt("private, send") { Token.send(:new, :sent) }
Token.public_class_method :new
attempt("public again") { build(Token) }
Token.singleton_class.undef_method :new
attempt("undefined") { build(Token) }

# gc-stress: 1
# switches: all
