# What the compiler calls for `when *list` and for patterns.
class BasicObject
  def __any_matches(patterns, subject)
    i = -1
    while (i += 1) < __len(patterns)
      return true if __at(patterns, i).__send__(:===, subject)
    end
    false
  end

  def __any_holds(conditions)
    i = -1
    while (i += 1) < __len(conditions)
      return true if __at(conditions, i)
    end
    false
  end

  # `reason` is given for a lone pattern, with what it concerns.
  def __no_matching_pattern(subject, reason = nil, first = nil, second = nil)
    message = __inspect(subject)
    message = "#{message}: #{__mismatch(reason, __inspect(first), first, second)}" if reason
    raise ::NoMatchingPatternKeyError.new(message, key: second, matchee: first) if reason == :key
    raise ::NoMatchingPatternError, message
  end

  def __mismatch(reason, shown, first, second)
    case reason
    when :unequal then "#{shown} === #{__inspect(second)} does not return true"
    when :guard then "guard clause does not return true"
    when :length then "#{shown} length mismatch (given #{__len(first)}, expected #{second})"
    when :too_short then "#{shown} length mismatch (given #{__len(first)}, expected #{second}+)"
    when :not_found then "#{shown} does not match to find pattern"
    when :key then "key not found: #{__inspect(second)}"
    when :not_empty then "#{shown} is not empty"
    when :leftover then "rest of #{shown} is not empty"
    else "#{shown} does not respond to ##{reason}"
    end
  end
end
