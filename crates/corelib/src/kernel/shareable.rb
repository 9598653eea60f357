# What the compiler calls for a constant under a `shareable_constant_value` comment.
class BasicObject
  # Freezes `value` and all that it holds, but for classes and modules.
  def __shareable(value)
    seen = {}.compare_by_identity
    pending = [value]
    until pending.empty?
      part = pending.pop
      next if ::Module === part || seen.key?(part)

      seen[part] = true
      pending.concat(__parts_of(part))
      __responds?(part, :freeze) ? part.__send__(:freeze) : part.__freeze_self
    end
    value
  end

  def __shareable_copy(value) = __shareable(::Marshal.load(::Marshal.dump(value)))

  def __parts_of(object)
    variables = ::Kernel === object ? object.instance_variables.map { |name| object.instance_variable_get(name) } : []
    case object
    when ::Array, ::Struct, ::Set then variables + object.to_a
    when ::Hash then variables + object.keys + object.values + [object.default]
    when ::Range then variables + [object.begin, object.end]
    when ::Data then variables + object.to_h.values
    else variables
    end
  end
end
