# `pp`. An object is laid out as a tree of groups, each of which stays on one line if it fits.
#
# A group is `[indent, *parts]`. A part is a String, a group, or a break. Unbroken, `:space` is a space and
# `:join` is nothing.
module Kernel
  def pretty_inspect = __lay_out(+"", __pretty(self, {}.compare_by_identity), 0, 0) << "\n"

  module_function

  def pp(*objects)
    objects.each { |object| $stdout << (__lay_out(+"", __pretty(object, {}.compare_by_identity), 0, 0) << "\n") }
    objects.size > 1 ? objects : objects[0]
  end
end

module Kernel
  def __pretty(object, open)
    return __pretty_cycle(object) if open.key?(object)
    return __pretty_lines(object) if String === object

    open[object] = true
    layout = __pretty_contents(object, open)
    open.delete(object)
    layout
  end

  def __pretty_cycle(object)
    case object
    when Array then "[...]"
    when Hash then "{...}"
    when Struct, Data then "#<#{Struct === object ? "struct" : "data"} #{object.class}:...>"
    else "#{__default_to_s(object).chop} ...>"
    end
  end

  def __pretty_lines(string)
    lines = string.lines
    lines.size > 1 ? [0, *lines.flat_map { |line| [line.inspect, " +", :space] }[0...-2]] : string.inspect
  end

  def __pretty_contents(object, open)
    case object
    when Array then __pretty_list("[", object.map { |item| __pretty(item, open) }, "]")
    when Hash then __pretty_list("{", object.map { |key, value| __pretty_pair(key, value, open) }, "}")
    when Struct then __pretty_fields("#<struct #{object.class.name}", object.each_pair.to_a, open)
    when Data then __pretty_fields("#<data #{object.class.name}".rstrip, object.to_h.to_a, open)
    else
      return object.inspect unless Kernel === object && __inspects_by_default?(object)

      variables = object.instance_variables.sort.map { |name| [name, object.instance_variable_get(name)] }
      __pretty_fields(__default_to_s(object).chop, variables, open)
    end
  end

  def __pretty_list(opening, items, closing)
    [1, opening, *items.flat_map { |item| [item, ",", :space] }[0...-2], closing]
  end

  def __pretty_pair(key, value, open)
    label = Symbol === key ? [{ key => 0 }.inspect[1...-3]] : [__pretty(key, open), " =>"]
    [0, *label, [1, :space, __pretty(value, open)]]
  end

  def __pretty_fields(opening, fields, open)
    parts = fields.flat_map { |name, value| [:space, "#{name}=", [1, :join, __pretty(value, open)], ","] }
    [1, opening, *parts[0...-1], ">"]
  end

  def __flat(part)
    return part.drop(1).map { |inner| __flat(inner) }.join if Array === part

    { space: " ", join: "" }.fetch(part, part)
  end

  # Appends `group` to `text`. `trailing` is the width of what must follow it on its last line.
  def __lay_out(text, group, indent, trailing)
    flat = __flat(group)
    column = text.byteslice(((text.byterindex("\n") || -1) + 1)..).size
    return text << flat if String === group || column + flat.size + trailing < 80

    indent += group[0]
    (1...group.size).each do |at|
      next text << "\n" << (" " * indent) if Symbol === group[at]

      __lay_out(text, group[at], indent, __width_to_break(group, at + 1, trailing))
    end
    text
  end

  # The width of the parts of `group` from `at` to its next break, or to the break after it.
  def __width_to_break(group, at, trailing)
    return trailing if at == group.size
    return 0 if Symbol === group[at]

    rest = __width_to_break(group, at + 1, trailing)
    String === group[at] ? group[at].size + rest : __width_to_break(group[at], 1, rest)
  end
end
