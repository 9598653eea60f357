module Prism
  # The flags that any node may have.
  module NodeFlags
    NEWLINE = 1
    STATIC_LITERAL = 2
  end

  # What all nodes share. `node_classes.rb` makes a subclass for each kind.
  class Node
    attr_reader :node_id, :location

    def self.type = raise(NoMethodError, "undefined method 'type' for #{inspect}")
    def self.fields = Reflection.fields_for(self)

    %w[start end].product(%w[offset line column character_offset character_column]) do |edge, measure|
      class_eval "def #{edge}_#{measure} = @location.#{edge}_#{measure}", __FILE__, __LINE__
    end

    %w[start end].product(%w[offset column]) do |edge, measure|
      name = :"cached_#{edge}_code_units_#{measure}"
      define_method(name) { |cache| @location.public_send(name, cache) }
    end

    def slice = @location.slice
    def slice_lines = @location.slice_lines
    def source_lines = @location.source_lines
    alias script_lines source_lines
    def comments = @location.comments
    def leading_comments = @location.leading_comments
    def trailing_comments = @location.trailing_comments
    def newline? = @flags.anybits?(NodeFlags::NEWLINE)
    def static_literal? = @flags.anybits?(NodeFlags::STATIC_LITERAL)

    def compact_child_nodes = child_nodes.compact
    def deconstruct = child_nodes

    def each_child_node(&block)
      return to_enum(:each_child_node) unless block

      compact_child_nodes.each(&block)
      nil
    end

    def comment_targets = field_values.values.flatten.select { |value| value in Node | Location }
    def deconstruct_keys(_keys) = { node_id:, location:, **field_values }

    def copy(node_id: @node_id, location: @location, flags: @flags, **changes)
      values = field_values
      unknown = changes.keys - values.keys
      raise ArgumentError, "unknown keyword: #{unknown.first.inspect}" if unknown.any?

      self.class.new(@source, node_id, location, flags, *values.merge(changes).values)
    end

    # Whether the two have the same form, wherever they are.
    def ===(other)
      return false unless other.instance_of?(self.class)
      return false if Description::NODES_BY_TYPE[type].flags && flags != other.flags

      field_values.all? { |name, value| same_form?(value, other.public_send(name)) }
    end

    def breadth_first_search
      queue = [self]
      while (node = queue.shift)
        return node if yield node

        queue.concat(node.compact_child_nodes)
      end
    end

    # The nodes that cover a place, from this one inward.
    def tunnel(line, column)
      covers = lambda do |node|
        ([node.start_line, node.start_column] <=> [line, column]) <= 0 &&
          ([line, column] <=> [node.end_line, node.end_column]) < 0
      end
      path = [self]
      path.each { |node| node.compact_child_nodes.find(&covers)&.then { |inner| path << inner } }
    end

    def inspect = InspectVisitor.compose(self)

    def pretty_print(printer)
      printer.seplist(inspect.lines(chomp: true), -> { printer.breakable }) { |line| printer.text(line) }
      printer.current_group.break
    end

    def to_dot = raise(NotImplementedError, "Prism::Node#to_dot is not built")

    protected

    attr_reader :flags

    private

    attr_reader :source

    def field_values = Description::NODES_BY_TYPE[type].fields.to_h { |field| [field.name, public_send(field.name)] }

    def same_form?(mine, theirs)
      case mine
      when Location then !theirs.nil?
      when Array then mine.size == theirs.size && mine.zip(theirs).all? { |left, right| left === right }
      else mine === theirs
      end
    end
  end
end
