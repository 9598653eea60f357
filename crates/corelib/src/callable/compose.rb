# Making callables from others: composition and currying.
class Proc
  def to_proc = self

  def >>(other)
    __expect_callable(other)
    return ->(*arguments, **options, &block) { other.call(call(*arguments, **options, &block)) } if lambda?

    proc { |*arguments, **options, &block| other.call(call(*arguments, **options, &block)) }
  end

  def <<(other)
    __expect_callable(other)
    if Proc === other && !other.lambda?
      proc { |*arguments, **options, &block| call(other.call(*arguments, **options, &block)) }
    else
      ->(*arguments, **options, &block) { call(other.call(*arguments, **options, &block)) }
    end
  end

  def curry(count = nil)
    least = arity < 0 ? -arity - 1 : arity
    count = count.nil? ? least : __as_integer(count)
    __check_count(count, least) if lambda?
    __curried(count, [])
  end

  def __expect_callable(other)
    raise TypeError, "callable object is expected" unless other.respond_to?(:call)
  end

  def __check_count(count, least)
    kinds = parameters.map(&:first)
    most = least + kinds.count(:opt) unless kinds.include?(:rest)
    return if count >= least && (most.nil? || count <= most)

    expected = most == least ? least : "#{least}#{most ? "..#{most}" : "+"}"
    raise ArgumentError, "wrong number of arguments (given #{count}, expected #{expected})"
  end

  def __curried(count, given)
    step = ->(all) { all.size >= count ? call(*all) : __curried(count, all) }
    lambda? ? ->(*more) { step.call(given + more) } : proc { |*more| step.call(given + more) }
  end
end

class Method
  def >>(other) = to_proc >> other
  def <<(other) = to_proc << other
  def curry(count = nil) = to_proc.curry(count)
  def __forwarder = ->(*arguments, **options, &block) { call(*arguments, **options, &block) }
end
