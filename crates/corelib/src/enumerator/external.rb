# Reading an enumerator one element at a time, while its method waits on a fiber.
class Enumerator
  def next = __pack(next_values)
  def peek = __pack(peek_values)

  def next_values
    values = @ahead || __advance
    @ahead = nil
    values
  end

  def peek_values = (@ahead ||= __advance).__copy

  def feed(value)
    raise TypeError, "feed value already set" if @fed

    @fed = [value]
    nil
  end

  def rewind
    @fiber = @ahead = @fed = @ended = nil
    @receiver.__send__(:rewind) if __responds?(@receiver, :rewind)
    self
  end

  def __advance
    __require_unfrozen
    unless @ended
      @fiber = Fiber.new { __run } unless @fiber&.alive?
      values = @fiber.resume
      return values if values
    end
    @fiber = @fed = nil
    __stop_iteration(@ended[0])
  end

  def __run
    result = __send__(:each) do |*values|
      Fiber.yield(values)
      fed = @fed
      @fed = nil
      fed && fed[0]
    end
    @ended = [result]
    nil
  end
end
