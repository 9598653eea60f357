# frozen_string_literal: true

require "prettyprint"

# Prints objects across lines. An object takes part by defining `pretty_print(printer)`.
class PP < PrettyPrint
  class << self
    attr_accessor :sharing_detection

    def width_for(output)
      columns = output.winsize[1] if output.respond_to?(:tty?) && output.tty? && require_console
      [columns.to_i, ENV["COLUMNS"].to_i, 80].find(&:positive?) - 1
    end

    def pp(object, output = $stdout, width = width_for(output)) = print_to(object, output, width) << "\n"
    def singleline_pp(object, output = $stdout) = print_to(object, output, Float::INFINITY)
    def mcall(object, owner, name, *arguments, &block) = owner.instance_method(name).bind_call(object, *arguments, &block)

    private

    def require_console = require("io/console") || true

    def print_to(object, output, width)
      printer = new(output, width)
      printer.pp(object)
      printer.flush
      output
    end
  end

  # What `pretty_print` calls.
  module PPMethods
    def guard_inspect_key = yield
    def check_inspect_key(object) = open_objects.key?(object)
    def push_inspect_key(object) = open_objects[object] = true
    def pop_inspect_key(object) = open_objects.delete(object)

    def pp(object)
      return text(PP.mcall(object, Kernel, :to_s)) unless Kernel === object || defined?(object.pretty_print)
      return group { object.pretty_print_cycle(self) } if check_inspect_key(object)

      begin
        push_inspect_key(object)
        group { object.pretty_print(self) }
      ensure
        pop_inspect_key(object) unless PP.sharing_detection
      end
    end

    def object_group(object, &block) = group(1, "#<#{object.class.name}", ">", &block)
    def object_address_group(object, &block) = group(1, PP.mcall(object, Kernel, :to_s).chop, ">", &block)

    def comma_breakable
      text ","
      breakable
    end

    def seplist(list, separator = nil, each = :each)
      is_first = true
      list.__send__(each) do |*item|
        (separator ? separator.call : comma_breakable) unless is_first
        is_first = false
        yield(*item)
      end
    end

    def pp_object(object)
      fields = object.pretty_print_instance_variables.map { |name| [name, object.instance_variable_get(name)] }
      object_address_group(object) { pp_fields(fields) }
    end

    def pp_fields(fields)
      seplist(fields, -> { text "," }) do |name, value|
        breakable
        text "#{name}="
        pp_indented(value, "")
      end
    end

    def pp_hash(hash) = group(1, "{", "}") { seplist(hash, nil, :each_pair) { |pair| group { pp_hash_pair(*pair) } } }

    def pp_hash_pair(key, value)
      if Symbol === key
        text({ key => 0 }.inspect[1...-3])
      else
        pp key
        text " =>"
      end
      pp_indented(value, " ")
    end

    private

    def open_objects = @open_objects ||= {}.compare_by_identity

    def pp_indented(value, separator)
      group(1) do
        breakable separator
        pp value
      end
    end
  end
  include PPMethods

  # How any object prints: by its own `inspect` if it has one, and otherwise variable by variable.
  module ObjectMixin
    def pretty_print(printer)
      owner = PP.mcall(self, Kernel, :method, :inspect).owner
      owner == Kernel ? printer.pp_object(self) : printer.text(inspect)
    end

    def pretty_print_cycle(printer)
      printer.object_address_group(self) do
        printer.breakable
        printer.text "..."
      end
    end

    def pretty_print_instance_variables = (instance_variables & (instance_variables_to_inspect || instance_variables)).sort

    def pretty_print_inspect
      owner = PP.mcall(self, Kernel, :method, :pretty_print).owner
      raise "pretty_print is not overridden for #{self.class}" if owner == ObjectMixin

      PP.singleline_pp(self, +"")
    end
  end
end

Object.include(PP::ObjectMixin)

class Array
  def pretty_print(printer) = printer.group(1, "[", "]") { printer.seplist(self) { |item| printer.pp(item) } }
  def pretty_print_cycle(printer) = printer.text(empty? ? "[]" : "[...]")
end

class Hash
  def pretty_print(printer) = printer.pp_hash(self)
  def pretty_print_cycle(printer) = printer.text(empty? ? "{}" : "{...}")
end

class Set
  def pretty_print(printer)
    printer.group(1, "#{self.class.name}[", "]") { printer.seplist(self) { |item| printer.pp(item) } }
  end

  def pretty_print_cycle(printer) = printer.text("#{self.class.name}[#{"..." unless empty?}]")
end

class Struct
  def pretty_print(printer)
    printer.group(1, "#<struct #{self.class.name}", ">") { printer.pp_fields(PP.mcall(self, Struct, :each_pair).to_a) }
  end

  def pretty_print_cycle(printer) = printer.text("#<struct #{self.class.name}:...>")
end

class Data
  def pretty_print(printer)
    printer.group(1, "#<data #{self.class.name}".rstrip, ">") { printer.pp_fields(PP.mcall(self, Data, :to_h).to_a) }
  end

  def pretty_print_cycle(printer) = printer.text("#<data #{self.class.name}:...>")
end

class Range
  def pretty_print(printer)
    is_unbounded = self.begin.nil? && self.end.nil?
    printer.pp(self.begin) if is_unbounded || !self.begin.nil?
    printer.breakable ""
    printer.text(exclude_end? ? "..." : "..")
    printer.breakable ""
    printer.pp(self.end) if is_unbounded || !self.end.nil?
  end
end

class MatchData
  def pretty_print(printer)
    labels = regexp.named_captures.flat_map { |name, numbers| numbers.map { |number| [number, name] } }.to_h
    printer.object_group(self) do
      to_a.each_with_index do |text, number|
        printer.breakable
        printer.text "#{labels[number] || number}:" unless number.zero?
        printer.pp text
      end
    end
  end
end

class String
  def pretty_print(printer)
    pieces = lines
    return printer.text(inspect) if pieces.size < 2

    join = -> { printer.text(" +") && printer.breakable }
    printer.group { printer.seplist(pieces, join) { |line| printer.text(line.inspect) } }
  end
end

def ENV.pretty_print(printer) = printer.pp_hash(to_h.sort.to_h)

[Numeric, Symbol, FalseClass, TrueClass, NilClass, Module].each do |kind|
  kind.define_method(:pretty_print_cycle) { |printer| printer.text(inspect) }
end

module Kernel
  def pretty_inspect = PP.pp(self, +"")

  def pp(*objects)
    objects.each { |object| $stdout << PP.pp(object, +"", PP.width_for($stdout)) }
    objects.size > 1 ? objects : objects[0]
  end
  module_function :pp
end
