module Prism
  # Draws a tree, for `Node#inspect`.
  class InspectVisitor
    NOTHING = "∅"
    private_constant :NOTHING

    def self.compose(node) = new.draw(node)

    def initialize
      @text = +""
    end

    # `lead` starts the node's own line, and `indent` those below it.
    def draw(node, lead = "", indent = "")
      kind = Description::NODES_BY_TYPE.fetch(node.type)
      @text << "#{lead}@ #{kind.name} (location: #{span(node.location)})\n"
      rows = [[:flags, nil], *kind.fields.map { |field| [field.name, field] }]
      branches(rows, indent) do |(name, field), branch, below|
        @text << "#{branch}#{name}:"
        field ? draw_field(field, node.public_send(name), below) : @text << " #{flags(node, kind)}\n"
      end
      @text
    end

    private

    def branches(items, indent)
      items.each_with_index do |item, index|
        if index == items.size - 1
          yield(item, "#{indent}└── ", "#{indent}    ")
        else
          yield(item, "#{indent}├── ", "#{indent}│   ")
        end
      end
    end

    def draw_field(field, value, indent)
      if field.kind == :"node[]"
        @text << " (length: #{value.size})\n"
        branches(value, indent) { |child, branch, below| draw(child, branch, below) }
      elsif value.is_a?(Node)
        draw(value, "\n#{indent}", indent)
      else
        @text << " #{scalar(value)}\n"
      end
    end

    def scalar(value)
      return NOTHING if value.nil?

      value.is_a?(Location) ? "#{span(value)} = #{value.slice.inspect}" : value.inspect
    end

    def span(place) = "(#{place.start_line},#{place.start_column})-(#{place.end_line},#{place.end_column})"

    def flags(node, kind)
      set = ["newline", "static_literal", *kind.flag_names.map(&:downcase)].select do |flag|
        node.public_send(:"#{flag}?")
      end
      set.empty? ? NOTHING : set.join(", ")
    end
  end
end
