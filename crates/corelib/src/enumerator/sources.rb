# The objects behind Enumerator.new and Enumerator.produce.
class Enumerator::Yielder
  def initialize(&block)
    raise LocalJumpError, "no block given" unless block

    @block = block
    self
  end

  def yield(...) = @block.call(...)

  def <<(value)
    @block.call(value)
    self
  end

  def to_proc = method(:yield).to_proc
end

class Enumerator::Generator
  def initialize(&body)
    raise LocalJumpError, "no block given" unless body

    @body = body
    self
  end

  def each(*arguments, &block) = @body.call(Enumerator::Yielder.new(&block), *arguments)
end

class Enumerator::Producer
  def __start(initial, seeded, step)
    @initial = initial
    @seeded = seeded
    @step = step
    self
  end

  def each
    value = @seeded ? @initial : @step.call
    begin
      while true
        yield value
        value = @step.call(value)
      end
    rescue StopIteration
      value
    end
  end

  def inspect = "#<Enumerator::Producer>"
end
