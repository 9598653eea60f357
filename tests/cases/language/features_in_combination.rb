# Features of the language that have gone wrong where they meet, each in its smallest form.
def show
  p yield
rescue StandardError => e
  p e
end

def leading(first, ...) = [first, *all(...)]
def all(*given, **keywords) = [given, keywords]
show { leading(a: 1) }
show { leading(*[], **{ a: 1 }) }
show { leading({ a: 1 }, b: 2) }

module Front
  def only_here = 1
end

module Behind
  prepend Front
  show { private :only_here }
  show { private :to_s }
end

class Parent
  @@shared = 1
end

class Child < Parent
  show { remove_class_variable :@@shared }
  show { remove_class_variable :@@other }
end

class Child
  @@own = 1
  def self.read = @@own

  def self.write(value)
    @@own = value
  end
end

show { Child.read }
Parent.class_variable_set(:@@own, 2)
show { Child.read }
show { Child.write(3) }
show { Child.class_variable_get(:@@own) }
show { Child.class_variable_defined?(:@@own) }
show { Child.remove_class_variable(:@@own) }
show { Child.read }

show { (+"é")[-2] = 1 }
show { (+"é")[5, 1] = 1 }
show { (+"é")[0, -1] = 1 }
show { (+"é")[5..] = 1 }

def once = yield([1, 2])
["a = 5, *b", "a = 5", "a = 5, b = 6", "a = 5, k: 1", "a = 5, *b, k: 1", "a = 5, *b, **k",
 "a = 5, b", "a = 5, *b, c", "*a, k: 1", "a, k: 1", "a, **k", "*a, b", "a = 5, b = 6, *c", "a = 5, *"].each do |parameters|
  p [parameters, eval("once { |#{parameters}| a }"), eval("proc { |#{parameters}| a }.call([1, 2])")]
end

class Above
  def which = :above
end

class Below < Above
  include Front
  prepend Front
  def which = :below
end

using(Module.new { refine(Above) { def which = :refined } })
p Below.new.which, Above.new.which
