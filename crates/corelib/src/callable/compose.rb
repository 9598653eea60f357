# Making callables from others: composition and currying.
class Proc
  def to_proc = self

  def >>(other)
    __expect_callable(other)
    __composed(self, other, lambda?)
  end

  def <<(other)
    __expect_callable(other)
    __composed(other, self, !(Proc === other) || other.lambda?)
  end

  def curry(count = nil)
    least = arity < 0 ? -arity - 1 : arity
    count = count.nil? ? least : __as_integer(count)
    __check_count(count, least) if lambda?
    __curried(count, [])
  end

  # The results use no `self`, which `instance_exec` and `define_method` would change.
  def __composed(first, second, is_lambda)
    return ->(*arguments, **options, &block) { second.call(first.call(*arguments, **options, &block)) } if is_lambda

    proc { |*arguments, **options, &block| second.call(first.call(*arguments, **options, &block)) }
  end

  def __expect_callable(other)
    raise TypeError, "callable object is expected" unless __responds?(other, :call)
  end

  # The arguments with which a lambda takes `values` as any other block would take them in one array.
  def __fitted(values)
    return [values] unless lambda? && Array === values

    kinds = parameters.map { |kind, _| kind }
    required = kinds.count(:req)
    named = required + kinds.count(:opt)
    has_rest = kinds.include?(:rest)
    values = [values] unless named > 1 || (required == 1 && has_rest)
    values = values.first(named) unless has_rest
    __len(values) < required ? values + Array.new(required - __len(values)) : values
  end

  def __check_count(count, least)
    kinds = parameters.map { |kind, _| kind }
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
  def __forwarder(target = self) = ->(*arguments, **options, &block) { target.call(*arguments, **options, &block) }
end
