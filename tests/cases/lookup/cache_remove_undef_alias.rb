# Warm call sites follow remove_method, undef_method, alias, visibility changes and method_missing.
class Parent
  def name = "parent"
end

class Child < Parent
  def name = "child"
  def nickname = "nick"
  def name_of(other) = other.name
end

CHILD = Child.new

def attempt
  yield
rescue NoMethodError => e
  e.message
end

def report(label)
  seen = Array.new(200) { [attempt { CHILD.name }, attempt { CHILD.name_of(CHILD) }, CHILD.respond_to?(:name)] }
  puts "#{label}: #{seen.uniq.map { it.join(" / ") }.join(" | ")}"
end

report "start"
bound = CHILD.method(:name)
Child.alias_method :former_name, :name
Child.alias_method :name, :nickname
report "replaced by an alias"
Child.define_method(:nickname) { "changed" }
report "alias source redefined"
Child.send(:protected, :name)
report "protected"
Child.send(:private, :name)
report "private"
Child.remove_method :name
report "removed"
Child.send(:private, :name)
report "inherited method made private"
Child.send(:public, :name)
Parent.define_method(:name) { "new parent" }
report "public again, parent redefined"
Child.undef_method :name
report "undefined"
Parent.define_method(:method_missing) { |name, *| name == :name ? "missing" : super(name) }
report "method_missing added"
Child.define_method(:method_missing) { |name, *| "closer missing #{name}" }
report "method_missing overridden"
Child.attr_reader :name
CHILD.instance_variable_set(:@name, "attribute")
report "defined as an attribute"
puts "old handles: #{bound.call}, #{CHILD.former_name}"

# gc-stress: 1
# switches: all
