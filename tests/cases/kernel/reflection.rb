# Modules, methods and procs as objects.
module Greeting
  def self.included(base) = puts("included in #{base}")
  def greet(name, mark = "!", *, loud: false, &block) = "#{name}#{mark}"
end

class Host
  include Greeting
  LIMIT = 3
  @@count = 1
  attr_accessor :name
  attr :size
  alias_method :hail, :greet
  define_method(:twice) { |value| value * 2 }
  private def secret = :secret
  protected def shared = :shared
  def respond_to_missing?(name, _) = name == :ghost
  def method_missing(name, *rest) = name == :ghost ? rest : super
end

host = Host.new
p Host.instance_methods(false).sort, Host.private_instance_methods(false).sort, Host.ancestors.first(2), Host <=> Greeting
p Host.constants, Object.const_get("Host::LIMIT"), Object.const_defined?("Host::String"), Host.class_variable_get(:@@count)
p host.method(:hail).parameters, host.method(:hail).original_name, host.method(:greet).owner, host.method(:twice).arity
p host.method(:ghost).call(1), [1, 2].map(&host.method(:twice)), Host.instance_method(:secret).bind_call(host)
p Kernel.instance_method(:is_a?) == Kernel.instance_method(:kind_of?), host.method(:hail) == host.method(:twice)
p host.instance_eval { @age = 3; secret }, host.instance_variables, Host.class_eval("LIMIT"), host.instance_exec(1) { it + @age }

def host.special = 1
p host.singleton_methods, host.clone.special, host.dup.respond_to?(:special), host.freeze.clone(freeze: false).frozen?
p proc { |a, b = 1| }.arity, ->(a, b, c) { a + b + c }.curry[1][2, 3], (proc { it + 1 } >> :to_s.to_proc).call(1)

scope = ->(seen) { binding }.call(1)
scope.local_variable_set(:added, 2)
p scope.eval("seen + added"), scope.local_variable_defined?(:missing), eval("[__FILE__, __LINE__]", nil, "given.rb", 7)

[-> { host.secret }, -> { host.method(:none) }, -> { host.instance_variable_get("bad") }, -> { Host.const_set(:low, 1) },
 -> { Host.include(String) }, -> { Host.instance_method(:name).bind(1) }, -> { Class.new(Class) }].each do |attempt|
  attempt.call
rescue NameError, TypeError => e
  p e.class
end
