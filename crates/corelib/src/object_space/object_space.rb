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

    raise ArgumentError, "cannot define finalizer for #{__class_name_of(object)}" unless Integer === __weak(object)

    finalizers = (__finalizers[__watch_death(object)] ||= [])
    __warn_always("finalizer references object to be finalized") if __holds?(finalizer, object)
    known = finalizers.find { |other| other.__send__(:==, finalizer) }
    finalizers << finalizer unless known
    [0, known || finalizer]
  end

  # Whether `object` is the finalizer's `self`, in which case it can never be collected.
  def __holds?(finalizer, object)
    case finalizer
    when Method then __identical?(finalizer.receiver, object)
    when Proc then __identical?(__self_of(finalizer), object)
    else __identical?(finalizer, object)
    end
  end

  def undefine_finalizer(object)
    __finalizers.delete(__watch_death(object))
    object
  end

  # An exception in a finalizer has no caller to go to. One for a signal is meant for the code that was interrupted.
  def __run_finalizers(id)
    __finalizers.delete(id)&.each do |finalizer|
      finalizer.__send__(:call, id)
    rescue SignalException => e
      Thread.current.__interrupt(e)
    rescue Exception => e
      warn "warning: Exception in finalizer #{finalizer.inspect}", e.full_message unless $VERBOSE.nil?
    end
  end
end

# The VM calls these on `main`.
class BasicObject
  def __finalize(id) = ::Thread.current.__shielded { ::ObjectSpace.__run_finalizers(id) }
  def __after_finalizers = ::Thread.current.__handle_interrupts(false)

  def __copy_finalizers(id, copy)
    finalizers = ::ObjectSpace.__finalizers[id]
    ::ObjectSpace.__finalizers[::ObjectSpace.__watch_death(copy)] = finalizers.dup if finalizers
  end

  # At exit, for the objects that are still alive.
  def __finalize_all
    pending = ::ObjectSpace.__finalizers
    __finalize(pending.first[0]) until pending.empty?
  end
end
