# A warm constant reference follows reassignment, removal, const_missing, and a
# nearer constant of the same name that appears later.
LIMIT = :top

module Mixin; end
class Base; end

module Outer
  class Inner < Base
    include Mixin
    def self.limit = LIMIT
  end

  module Settings
    LEVEL = 1
  end
end

def level = Outer::Settings::LEVEL

def report(label)
  seen = Array.new(200) { yield rescue "#{$!.class}: #{$!.message}" }
  puts "#{label}: #{seen.uniq.join(" | ")}"
end

report("top level") { Outer::Inner.limit }
Base.const_set(:LIMIT, :superclass)
report("superclass") { Outer::Inner.limit }
Mixin.const_set(:LIMIT, :mixin)
report("included module") { Outer::Inner.limit }
Outer.const_set(:LIMIT, :lexical)
report("enclosing module") { Outer::Inner.limit }
Outer::Inner.const_set(:LIMIT, :own)
report("own") { Outer::Inner.limit }
[Outer::Inner, Outer, Mixin, Base, Object].each do |owner|
  owner.send(:remove_const, :LIMIT)
  report("removed from #{owner}") { Outer::Inner.limit }
end

calls = 0
Outer::Inner.define_singleton_method(:const_missing) { |name| calls += 1; "missing #{name}" }
report("const_missing") { Outer::Inner.limit }
puts "const_missing calls: #{calls}"

report("path") { level }
$VERBOSE = nil
Outer::Settings.const_set(:LEVEL, 2)
report("last part reassigned") { level }
Outer.const_set(:Settings, Module.new { const_set(:LEVEL, 3) })
report("middle part reassigned") { level }
Outer.private_constant :Settings
report("middle part private") { level }

# gc-stress: 1
# switches: all
