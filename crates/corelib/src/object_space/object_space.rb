# Walking the heap, and finalizers.
module ObjectSpace
  module_function

  def each_object(kind = nil, &block)
    return __enum(:each_object, *[kind].compact) unless block_given?

    __living(kind).each(&block).size
  end

  def garbage_collect(**options) = GC.start(**options)

  def define_finalizer(object, finalizer = nil, &block)
    finalizer ||= block
    raise ArgumentError, "tried to create Proc object without a block" if finalizer.nil?
    raise ArgumentError, "wrong type argument #{finalizer.class} (should be callable)" unless finalizer.respond_to?(:call, true)

    finalizers = (__finalizers[__watch_death(object)] ||= [])
    finalizers << finalizer unless finalizers.include?(finalizer)
    [0, finalizer]
  end

  def undefine_finalizer(object)
    __finalizers.delete(__watch_death(object))
    object
  end

  # An exception in a finalizer has no caller to go to.
  def __run_finalizers(id)
    __finalizers.delete(id)&.each do |finalizer|
      finalizer.__send__(:call, id)
    rescue Exception => e
      warn "warning: Exception in finalizer #{finalizer.inspect}", e.full_message unless $VERBOSE.nil?
    end
  end
end

# The VM calls these on `main`.
class BasicObject
  def __finalize(id) = ::ObjectSpace.__run_finalizers(id)

  # At exit, for the objects that are still alive.
  def __finalize_all
    pending = ::ObjectSpace.__finalizers
    __finalize(pending.first[0]) until pending.empty?
  end
end
