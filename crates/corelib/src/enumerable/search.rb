# Enumerable's methods that look for an element, or boil all of them down to one value.
module Enumerable
  def find(if_none = nil, &block)
    return __enum(:find, *[if_none].compact) unless block_given?

    return __counting_values(block, __yields_pairs?) { |items, body| items.find(if_none, &body) } if __block_counts?

    __each_item { |item| return item if yield item }
    if_none&.__send__(:call)
  end
  alias detect find

  def find_index(wanted = (by_block = true))
    return __enum(:find_index) if by_block && !block_given?

    __unused_block(wanted, block_given?) unless by_block
    index = 0
    __send__(:each) do |*values|
      return index if by_block ? (__len(values) == 1 ? yield(__at(values, 0)) : yield(*values)) : __equal?(__pack(values), wanted)

      index += 1
    end
    nil
  end

  def include?(wanted)
    __each_item { |item| return true if __equal?(item, wanted) }
    false
  end
  alias member? include?

  def count(wanted = (by_block = true))
    count = 0
    if !by_block
      __unused_block(wanted, block_given?)
      __each_item { |item| count += 1 if __equal?(item, wanted) }
    elsif !block_given?
      __send__(:each) { count += 1 }
    elsif __yields_singly?
      __send__(:each) { |item| count += 1 if yield item }
    else
      __send__(:each) { |*values| count += 1 if __len(values) == 1 ? yield(__at(values, 0)) : yield(*values) }
    end
    count
  end

  def all?(pattern = (plain = true), &block) = __count_verdicts(false, 1, plain, pattern, &block) == 0
  def any?(pattern = (plain = true), &block) = __count_verdicts(true, 1, plain, pattern, &block) == 1
  def none?(pattern = (plain = true), &block) = __count_verdicts(true, 1, plain, pattern, &block) == 0
  def one?(pattern = (plain = true), &block) = __count_verdicts(true, 2, plain, pattern, &block) == 1

  # Counts the elements whose verdict is `wanted`, and stops at `limit`.
  def __count_verdicts(wanted, limit, plain, pattern)
    __unused_block(pattern, block_given?) unless plain
    count = 0
    if plain && block_given? && !__yields_singly?
      __send__(:each) do |*values|
        verdict = __len(values) == 1 ? yield(__at(values, 0)) : yield(*values)
        return count if (verdict ? wanted : !wanted) && (count += 1) == limit
      end
    else
      __each_item do |item|
        verdict = plain ? (block_given? ? yield(item) : item) : pattern.__send__(:===, item)
        return count if (verdict ? wanted : !wanted) && (count += 1) == limit
      end
    end
    count
  end

  def inject(first = (no_first = true), second = (no_second = true), &block)
    if no_second && block_given?
      return __plain_array? ? __each_for_fold(first, !no_first, &block) : __fold(first, !no_first, &block)
    end
    raise ArgumentError, "wrong number of arguments (given 0, expected 1..2)" if no_first

    __warn_if_verbose("given block not used") if block_given?
    operator = __as_symbol(no_second ? first : second)
    if operator == :+
      total = __integer_sum if __plain_array? && (no_second || Integer === first) && __builtin?(0, :+)
      return no_second ? total : first + total if total

      __fold(first, !no_second) { |memo, item| memo.__send__(:+, item) }
    elsif operator == :*
      __fold(first, !no_second) { |memo, item| memo.__send__(:*, item) }
    else
      __fold(first, !no_second) { |memo, item| memo.__public_send(operator, item) }
    end
  end
  alias reduce inject

  # Starts from `memo` if `seeded`, and otherwise from the first element.
  def __fold(memo, seeded, &block)
    return __each_for_fold(memo, seeded, &block) if __plain_array?

    __each_item do |item|
      memo = seeded ? yield(memo, item) : item
      seeded = true
    end
    memo if seeded
  end

  def sum(total = 0)
    return __sum_of_integers(total) if Range === self && !block_given? && Integer === total && __integers?

    lost = 0.0
    __each_item do |item|
      term = block_given? ? yield(item) : item
      total = total.to_f if Float === term && (Integer === total || Rational === total)
      unless Float === total && (Float === term || Integer === term || Rational === term)
        next total = Integer === term ? total + term : total.__send__(:+, term)
      end

      # Floats keep what each addition rounds away, as in Array#sum.
      before = total
      total += (term = term.to_f)
      lost += before.abs >= term.abs ? (before - total) + term : (term - total) + before if total.finite?
    end
    lost == 0.0 ? total : total + lost
  end
end
