# frozen_string_literal: true

# Lays text out in groups, each of which stays on one line if it fits, and otherwise breaks at all its breakables.
#
# Text is collected as a tree until `flush`, so a group's width is known before it is placed.
class PrettyPrint
  Text = Struct.new(:text, :width)
  Breakable = Struct.new(:text, :width, :indent)

  # `lead` is its width up to its first breakable, if it has one.
  class Group
    attr_reader :parts, :width, :lead, :depth

    def initialize(depth)
      @depth = depth
      @parts = []
      @width = 0
    end

    def <<(part)
      @lead ||= part.is_a?(Breakable) ? @width : part.is_a?(Group) && part.lead && @width + part.lead
      @width += part.width
      @parts << part
    end
  end
  private_constant :Text, :Breakable, :Group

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
    @indent = @column = 0
    @group = Group.new(0)
  end

  def current_group = @group
  def text(object, width = object.length) = @group << Text.new(object, width)
  def breakable(separator = " ", width = separator.length) = @group << Breakable.new(separator, width, @indent)
  def fill_breakable(separator = " ", width = separator.length) = group { breakable(separator, width) }

  def group(indent = 0, opening = "", closing = "", opening_width = opening.length, closing_width = closing.length)
    text(opening, opening_width)
    group_sub { nest(indent) { yield } }
    text(closing, closing_width)
  end

  def group_sub
    outer = @group
    @group = Group.new(outer.depth + 1)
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
    @group = Group.new(0)
    nil
  end

  private

  # `trailing` is the width of what must follow the group on its last line.
  def place(group, trailing)
    fits = @column + group.width + trailing <= @maxwidth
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
