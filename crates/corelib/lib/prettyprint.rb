# frozen_string_literal: true

# Lays text out in groups, each of which stays on one line if it fits, and otherwise breaks at all its breakables.
#
# Text is collected as a tree, so a group's width is known before it is placed. Now and then, what lies in groups that
# are already too wide is placed early, which keeps the tree small.
class PrettyPrint
  Text = Struct.new(:text, :width)
  Breakable = Struct.new(:text, :width, :indent)

  BREAKABLES_BETWEEN_DRAINS = 256

  # `lead` is its width up to its first breakable, if it has one.
  class Group
    attr_reader :parts, :width, :lead, :depth, :outer
    attr_accessor :is_broken

    def initialize(outer)
      @outer = outer
      @depth = outer ? outer.depth + 1 : 0
      @parts = []
      @width = 0
    end

    def <<(part)
      @lead ||= part.is_a?(Breakable) ? @width : part.is_a?(Group) && part.lead && @width + part.lead
      @width += part.width
      @parts << part
    end
  end
  private_constant :Text, :Breakable, :Group, :BREAKABLES_BETWEEN_DRAINS

  def self.format(output = +"", maxwidth = 79, newline = "\n", genspace = ->(count) { " " * count })
    printer = PrettyPrint.new(output, maxwidth, newline, &genspace)
    yield printer
    printer.flush
    output
  end

  def self.singleline_format(output = +"", *, &block) = format(output, Float::INFINITY, &block)

  attr_reader :output, :maxwidth, :newline, :genspace, :indent

  def initialize(output = +"", maxwidth = 79, newline = "\n", &genspace)
    @output = output
    @maxwidth = maxwidth
    @newline = newline
    @genspace = genspace || ->(count) { " " * count }
    @indent = @column = @breakables = 0
    @group = Group.new(nil)
  end

  def current_group = @group
  def text(object, width = object.length) = @group << Text.new(object, width)
  def fill_breakable(separator = " ", width = separator.length) = group { breakable(separator, width) }

  def breakable(separator = " ", width = separator.length)
    @group << Breakable.new(separator, width, @indent)
    drain if (@breakables += 1) % BREAKABLES_BETWEEN_DRAINS == 0
  end

  def group(indent = 0, opening = "", closing = "", opening_width = opening.length, closing_width = closing.length)
    text(opening, opening_width)
    group_sub { nest(indent) { yield } }
    text(closing, closing_width)
  end

  def group_sub
    outer = @group
    @group = Group.new(outer)
    yield
  ensure
    outer << @group
    @group = outer
  end

  def nest(indent)
    @indent += indent
    yield
  ensure
    @indent -= indent
  end

  def flush
    return unless @group.depth.zero?

    place(@group, 0)
    @group = Group.new(nil)
    nil
  end

  private

  # Places the parts of the open groups that cannot fit, from the outermost in. The innermost ends with a breakable.
  def drain
    open = [@group]
    open.unshift(open.first.outer) while open.first.outer
    width = open.sum(&:width)
    while (group = open.shift)
      break unless group.is_broken ||= @column + width > @maxwidth

      place(group, group.parts.empty? ? 0 : lead_of(open))
      group.parts.clear
      width -= group.width
    end
  end

  # The width up to the first breakable in groups that are open, each inside the one before.
  def lead_of(open)
    open.inject(0) { |width, group| group.lead ? (break width + group.lead) : width + group.width }
  end

  # `trailing` is the width of what must follow the group on its last line.
  def place(group, trailing)
    fits = !group.is_broken && @column + group.width + trailing <= @maxwidth
    following = fits ? [] : widths_to_break(group.parts, trailing)
    group.parts.each_with_index do |part, index|
      case part
      when Group then place(part, following[index] || 0)
      when Breakable then fits ? emit(part) : start_line(part.indent)
      else emit(part)
      end
    end
  end

  # For each part, the width from its end to the next breakable.
  def widths_to_break(parts, trailing)
    parts.reverse.map do |part|
      width = trailing
      trailing = part.is_a?(Breakable) ? 0 : (part.is_a?(Group) && part.lead) || (part.width + trailing)
      width
    end.reverse
  end

  def emit(part)
    @output << part.text unless part.text == ""
    @column += part.width
  end

  def start_line(indent)
    @output << @newline << @genspace.call(indent)
    @column = indent
  end
end
