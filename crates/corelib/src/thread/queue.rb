# Queues between threads.
class Thread
  class Queue
    def initialize(items = (no_items = true))
      @items = no_items ? [] : __items_of(items)
      @readers = Thread.__new_waiters
      @writers = Thread.__new_waiters
    end

    def empty? = __items.empty?
    def closed? = @is_closed ? true : false
    def num_waiting = __items && @readers.size + @writers.size
    def freeze = raise(TypeError, "cannot freeze #{inspect}")
    def marshal_dump = raise(TypeError, "can't dump #{self.class}")

    def size = __len(__items)
    alias length size

    def push(item)
      raise ClosedQueueError, "queue closed" if @is_closed

      __push(__items, item)
      Thread.__take_first(@readers).__wake unless @readers.empty?
      self
    end
    alias << push
    alias enq push

    def pop(non_block = false, timeout: nil)
      deadline = __deadline(non_block, timeout)
      while __items.empty?
        raise ThreadError, "queue empty" if non_block
        return if @is_closed || (deadline && __clock >= deadline)

        Thread.current.__wait_in(@readers, self, deadline)
      end
      Thread.__take_first(@writers).__wake unless @writers.empty?
      @items.shift
    end
    alias shift pop
    alias deq pop

    def clear
      __items.clear
      __wake_all
    end

    def close
      @is_closed = true
      __items && __wake_all
    end

    def __items = @items || raise(TypeError, "#{inspect} not initialized")

    def __items_of(source)
      raise TypeError, "can't convert #{__class_name_of(source)} into Array" unless __responds?(source, :to_a)

      items = source.__send__(:to_a)
      return items.dup if Array === items

      name = __class_name_of(source)
      raise TypeError, "can't convert #{name} to Array (#{name}#to_a gives #{__class_name_of(items)})"
    end

    def __deadline(non_block, timeout)
      return if timeout.nil?
      raise ArgumentError, "can't set a timeout if non_block is enabled" if non_block

      case timeout
      when String then raise TypeError, "no implicit conversion to float from string"
      when true, false then raise TypeError, "no implicit conversion to float from #{timeout}"
      else __clock + __as_float(timeout)
      end
    end

    def __wake_all
      (@readers.keys + @writers.keys).each { |thread| thread.__wake }
      self
    end
  end

  class SizedQueue
    def initialize(max)
      super()
      self.max = max
    end

    def max = @max

    def max=(max)
      max = __as_index(max)
      raise ArgumentError, "queue size must be positive" if max <= 0

      @max = max
      __wake_all
    end

    def push(item, non_block = false, timeout: nil)
      deadline = __deadline(non_block, timeout)
      while size >= @max && !@is_closed
        raise ThreadError, "queue full" if non_block
        return if deadline && __clock >= deadline

        Thread.current.__wait_in(@writers, self, deadline)
      end
      super(item)
    end
    alias << push
    alias enq push
  end
end
