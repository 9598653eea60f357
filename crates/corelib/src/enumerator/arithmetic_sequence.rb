# The enumerator that `step` returns for numbers.
class Enumerator::ArithmeticSequence
  def self.__make(first, last, unit, exclusive) = __blank.__span(first, last, unit, exclusive)

  def __span(first, last, unit, exclusive)
    @first = first
    @last = last
    @unit = unit
    @exclusive = exclusive
    self
  end

  def begin = @first
  def end = @last
  def step = @unit
  def exclude_end? = @exclusive
  def __parts = [@first, @last, @unit, @exclusive]
  def __yields_singly? = true

  def ==(other) = Enumerator::ArithmeticSequence === other && __parts == other.__parts
  alias === ==
  alias eql? ==
  def hash = __parts.hash

  def each(&block)
    __start.__step(@last, @unit, @exclusive, &block) if block_given?
    self
  end

  def __start = @first || raise(TypeError, "can't iterate from NilClass")
  def size = __start.__step_count(@last, @unit, @exclusive)

  def last(count = (single = true))
    raise RangeError, "cannot get the last element of endless arithmetic sequence" if @last.nil?

    # Unlike `each`, this makes no allowance for the rounding of Floats.
    steps = (@last - __start).div(@unit)
    steps -= 1 if @exclusive && @first + @unit * steps == @last
    return (@first + @unit * steps if steps >= 0) if single

    count = __as_index(count)
    raise ArgumentError, "negative array size" if count < 0

    count = count.clamp(0, [steps + 1, 0].max)
    value = @first + @unit * steps - @unit * count
    Array.new(count) { value += @unit }
  end

  def inspect
    receiver = Range === @receiver ? "(#{@receiver.inspect})" : @receiver.inspect
    "(#{receiver}.#{@name}#{__argument_list(@arguments, @options)})"
  end

  # What `array[self]` selects.
  def __pick_from(array)
    unit = __as_index(@unit)
    raise ArgumentError, "slice step cannot be zero" if unit == 0

    first, last = [@first, @last].map { |bound| bound && __as_index(bound) }
    span = unit > 0 ? Range.new(first, last, @exclusive) : Range.new(last && @exclusive ? last + 1 : last, first)
    part = array.__slice(span)
    start, stop = array.__span_of(span, nil) if part
    raise RangeError, "#{inspect} out of range" if unit.abs > 1 && (part.nil? || stop - start > array.size)
    return unless part

    part.reverse! if unit < 0
    Array.new(__len(part).ceildiv(unit.abs)) { |index| __at(part, index * unit.abs) }
  end
end
