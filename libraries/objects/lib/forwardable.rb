# frozen_string_literal: true

# Defines methods that pass their call on to what an accessor gives: a variable, a method, a constant or any expression.
module Forwardable
  class << self
    attr_accessor :debug

    # Defines the method in `owner`. It is compiled, so that forwarding allocates nothing.
    def define_delegator(owner, accessor, method, name)
      accessor = accessor.to_s
      is_method = accessor.match?(/\A[[:alpha:]_]\w*[?!]?\z/) &&
                  (owner.method_defined?(accessor) || owner.private_method_defined?(accessor))
      target = is_method ? "self.#{accessor}()" : "(#{accessor})"
      call = "#{target}.__send__(#{method.to_sym.inspect}, ...)"
      place = caller_locations(1, 1).first
      owner.module_eval("def #{name}(...)\n#{call}\nend", place.path, place.lineno - 1)
      name.to_sym
    end

    def each_delegation(table) = table.each { |methods, accessor| Array(methods).each { |name| yield accessor, name } }
    def delegable(methods) = methods.reject { |method| %w[__send__ __id__].include?(method.to_s) }
  end

  def def_instance_delegator(accessor, method, name = method)
    Forwardable.define_delegator(is_a?(Module) ? self : singleton_class, accessor, method, name)
  end

  def def_instance_delegators(accessor, *methods)
    Forwardable.delegable(methods).each { |method| def_instance_delegator(accessor, method) }
  end

  def instance_delegate(table) = Forwardable.each_delegation(table) { |*pair| def_instance_delegator(*pair) }

  alias def_delegator def_instance_delegator
  alias def_delegators def_instance_delegators
  alias delegate instance_delegate
end

# The same for one object's own methods.
module SingleForwardable
  def def_single_delegator(accessor, method, name = method)
    Forwardable.define_delegator(singleton_class, accessor, method, name)
  end

  def def_single_delegators(accessor, *methods)
    Forwardable.delegable(methods).each { |method| def_single_delegator(accessor, method) }
  end

  def single_delegate(table) = Forwardable.each_delegation(table) { |*pair| def_single_delegator(*pair) }

  alias def_delegator def_single_delegator
  alias def_delegators def_single_delegators
  alias delegate single_delegate
end
