# Objects that pass what they do not know on to another. It is built in because an older Ruby's own does not load on
# Ruby 4.0, and `tempfile` and `weakref` need it.
class Delegator < BasicObject
  # Kernel's public methods, less those that the target should answer.
  basics = ::Kernel.dup
  kept = %i[initialize_copy initialize_dup initialize_clone respond_to_missing?]
  # Through `method_missing`, these would look at the wrong frame.
  kept += %i[block_given? binding local_variables __method__ __callee__]
  basics.undef_method(:to_s, :inspect, :!~, :===, :<=>, :hash, *(basics.private_instance_methods - kept))
  include basics

  def self.const_missing(name) = ::Object.const_get(name)

  def initialize(target)
    __setobj__(target)
  end

  def __getobj__ = ::Kernel.raise(::NotImplementedError, "need to define '__getobj__'")
  def __setobj__(_target) = ::Kernel.raise(::NotImplementedError, "need to define '__setobj__'")

  ruby2_keywords def method_missing(name, *arguments, &block)
    is_set = true
    target = __getobj__ { is_set = false }
    return target.__send__(name, *arguments, &block) if is_set && target_answers?(target, name, false)
    return super unless ::Kernel.method_defined?(name) || ::Kernel.private_method_defined?(name)

    ::Kernel.instance_method(name).bind_call(self, *arguments, &block)
  end

  def respond_to_missing?(name, include_private)
    target = __getobj__ { return false }
    return true if target_answers?(target, name, false)

    if include_private && target_answers?(target, name, true)
      ::Kernel.warn("delegator does not forward private method ##{name}", uplevel: 3)
    end
    false
  end

  def methods(all = true) = __getobj__.methods(all) | super
  def public_methods(all = true) = __getobj__.public_methods(all) | super
  def protected_methods(all = true) = __getobj__.protected_methods(all) | super

  def ==(other) = equal?(other) || __getobj__ == other
  def !=(other) = !equal?(other) && __getobj__ != other
  def eql?(other) = equal?(other) || other.eql?(__getobj__)
  def ! = !__getobj__

  def freeze
    __getobj__.freeze
    super
  end

  def marshal_dump
    names = instance_variables.reject { |name| name.start_with?("@delegate_") }
    [:__v2__, names, names.map { |name| instance_variable_get(name) }, __getobj__]
  end

  def marshal_load(data)
    version, names, values, target = data
    return __setobj__(data) unless version == :__v2__

    names.zip(values) { |name, value| instance_variable_set(name, value) }
    __setobj__(target)
  end

  # What a class made by `DelegateClass` keeps as its own.
  @public_api = public_instance_methods
  def self.public_api = ::Delegator.instance_variable_get(:@public_api)

  private

  def initialize_dup(source) = __setobj__(source.__getobj__.dup)
  def initialize_clone(source, freeze: nil) = __setobj__(source.__getobj__.clone(freeze: freeze))

  # The target may be a BasicObject, which has no `respond_to?`.
  def target_answers?(target, name, include_private)
    question = ::Kernel.instance_method(:respond_to?)
    is_asked = ::Object === target || question.bind_call(target, :respond_to?)
    is_asked ? target.respond_to?(name, include_private) : question.bind_call(target, name, include_private)
  end
end

# A Delegator whose target can be replaced.
class SimpleDelegator < Delegator
  def __getobj__
    return @delegate_sd_obj if defined?(@delegate_sd_obj)

    block_given? ? yield : ::Kernel.raise(::ArgumentError, "not delegated")
  end

  def __setobj__(target)
    ::Kernel.raise(::ArgumentError, "cannot delegate to self") if equal?(target)
    @delegate_sd_obj = target
  end
end

# A class to inherit from, whose instances pass each method of `model` on to their target.
def DelegateClass(model, &body)
  made = Class.new(Delegator) do
    def __getobj__
      return @delegate_dc_obj if defined?(@delegate_dc_obj)

      block_given? ? yield : ::Kernel.raise(::ArgumentError, "not delegated")
    end

    def __setobj__(target)
      ::Kernel.raise(::ArgumentError, "cannot delegate to self") if equal?(target)
      @delegate_dc_obj = target
    end
  end

  own = Delegator.public_api + %i[to_s inspect =~ !~ ===]
  (model.instance_methods - own).each do |name|
    made.define_method(name) { |*arguments, &block| __getobj__.__send__(name, *arguments, &block) }
    made.__send__(:ruby2_keywords, name)
    made.__send__(:protected, name) if model.protected_method_defined?(name)
  end

  %i[instance_methods public_instance_methods protected_instance_methods].each do |list|
    made.define_singleton_method(list) { |all = true| super(all) | model.public_send(list) }
  end
  %i[instance_method public_instance_method].each do |look_up|
    made.define_singleton_method(look_up) do |name|
      super(name)
    rescue NameError
      model.method_defined?(name) ? model.public_send(look_up, name) : raise
    end
  end
  made.module_eval(&body) if body
  made
end
