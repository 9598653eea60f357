# Counting from a number by a fixed step, for Numeric#step, Range#step and arithmetic sequences.
class Numeric
  def step(limit = (no_limit = true; nil), stride = (no_stride = true; 1),
           to: (no_to = true), by: (no_by = true), &block)
    raise ArgumentError, "to is given twice" unless no_to || no_limit
    raise ArgumentError, "step is given twice" unless no_by || no_stride
    raise TypeError, "step must be numeric" if stride.nil? && block_given?

    last = no_to ? limit : to
    unit = no_by ? stride : by
    unit = 1 if unit.nil?
    raise ArgumentError, "step can't be 0" if __equal?(unit, 0)
    return __step(last, unit, false, &block) if block_given?

    arguments = no_limit ? [] : [limit]
    arguments << stride unless no_stride
    options = {}
    options[:by] = by unless no_by
    options[:to] = to unless no_to
    return __enum(:step, *arguments, **options) { __step_count(last, unit, false) } unless Numeric === unit

    Enumerator::ArithmeticSequence.__make(self, last, unit, false).__bind(self, :step, arguments, options, nil)
  end

  def __step(limit, unit, exclusive, &block)
    value = self
    if Float === value || Float === limit || Float === unit
      __step_descends?(unit)
      __as_float(value).__float_step(limit, __as_float(unit), exclusive, &block)
    elsif limit.nil?
      __step_descends?(unit)
      while true
        yield value
        value += unit
      end
    elsif __step_descends?(unit)
      until exclusive ? value <= limit : value < limit
        yield value
        value += unit
      end
    else
      until exclusive ? value >= limit : value > limit
        yield value
        value += unit
      end
    end
    self
  end

  def __step_descends?(unit) = !(unit > 0)

  def __step_count(limit, unit, exclusive)
    descends = __step_descends?(unit)
    return (Float === unit && unit.infinite? ? 1 : Float::INFINITY) if limit.nil?
    if Float === self || Float === limit || Float === unit
      return __as_float(self).__float_step_count(__as_float(limit), __as_float(unit), exclusive)
    end
    return 0 if descends ? self < limit : self > limit

    count = (limit - self).div(unit)
    exclusive && self + count * unit == limit ? count : count + 1
  end
end

class Float
  # Each value is computed from the start, so that rounding errors do not add up.
  def __float_step(limit, unit, exclusive)
    limit = limit.nil? ? unit * INFINITY : __as_float(limit)
    count = __float_step_count(limit, unit, exclusive)
    return count > 0 && yield(self) if unit.infinite?

    index = 0
    while index < count
      value = index * unit + self
      yield !exclusive && (unit >= 0 ? limit < value : value < limit) ? limit : value
      index += 1
    end
  end

  def __float_step_count(limit, unit, exclusive)
    return INFINITY if unit == 0
    return (unit > 0 ? self <= limit : self >= limit) ? 1 : 0 if unit.infinite?

    steps = (limit - self) / unit
    return 0 if steps.nan? || (exclusive ? steps <= 0 : steps < 0)
    return INFINITY if steps.infinite?

    slack = (abs + limit.abs + (limit - self).abs) / unit.abs * EPSILON
    slack = 0.5 if slack > 0.5
    return (steps + slack).floor + 1 unless exclusive

    count = steps < 1 ? 1 : (steps - slack).floor + 1
    following = count * unit + self
    (self < limit ? following < limit : following > limit) ? count + 1 : count
  end
end
