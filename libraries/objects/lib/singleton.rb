# frozen_string_literal: true

# Makes a class have one instance, which `instance` makes on first use.
module Singleton
  # What the class itself gains.
  module SingletonClassMethods
    def instance = @singleton_instance || @singleton_lock.synchronize { @singleton_instance ||= new }
    def clone(...) = Singleton.__init__(super(...))
    def _load(_data) = instance

    private

    def inherited(subclass)
      super
      Singleton.__init__(subclass)
    end
  end

  def self.__init__(owner)
    owner.instance_variable_set(:@singleton_instance, nil)
    owner.instance_variable_set(:@singleton_lock, Thread::Mutex.new)
    owner
  end

  def self.append_features(owner)
    raise TypeError, "Inclusion of the OO-Singleton module in module #{owner}" unless owner.instance_of?(Class)

    super
    owner.private_class_method :new, :allocate
    __init__(owner.extend(SingletonClassMethods))
  end
  private_class_method :append_features
  singleton_class.undef_method :extend_object

  def clone(*) = raise(TypeError, "can't clone instance of singleton #{self.class}")
  def dup = raise(TypeError, "can't dup instance of singleton #{self.class}")
  def _dump(_depth = -1) = ""
end
