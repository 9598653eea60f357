# frozen_string_literal: true

module Psych
  # The tree of a YAML text. Each node can tell a Handler of the events that it stands for.
  module Nodes
    class Node
      include Enumerable

      attr_reader :children, :tag
      attr_accessor :start_line, :start_column, :end_line, :end_column

      def initialize
        @children = [] unless scalar? || alias?
      end

      # Yields every node, children first.
      def each(&block)
        return to_enum(:each) unless block

        children&.each { |child| child.each(&block) }
        yield self
      end

      def to_ruby(**options) = Visitors::ToRuby.create(**options).accept(self)
      alias transform to_ruby

      def yaml(io = nil, options = {})
        emitter = Emitter.new(io || (text = +""))
        %i[indentation line_width canonical].each do |name|
          emitter.public_send(:"#{name}=", options[name]) if options.key?(name)
        end
        replay(emitter)
        emitter.flush
        io || text
      end
      alias to_yaml yaml

      def alias? = is_a?(Alias)
      def document? = is_a?(Document)
      def mapping? = is_a?(Mapping)
      def scalar? = is_a?(Scalar)
      def sequence? = is_a?(Sequence)
      def stream? = is_a?(Stream)
    end

    class Stream < Node
      ANY = 0
      UTF8 = 1
      UTF16LE = 2
      UTF16BE = 3

      attr_accessor :encoding

      def initialize(encoding = UTF8)
        super()
        @encoding = encoding
      end

      def replay(handler)
        handler.start_stream(@encoding)
        @children.each { |child| child.replay(handler) }
        handler.end_stream
      end
    end

    class Document < Node
      attr_accessor :version, :tag_directives, :implicit, :implicit_end

      def initialize(version = [], tag_directives = [], implicit = false)
        super()
        @version = version
        @tag_directives = tag_directives
        @implicit = implicit
        @implicit_end = true
      end

      def root = @children.first

      def replay(handler)
        handler.start_document(@version, @tag_directives, @implicit)
        @children.each { |child| child.replay(handler) }
        handler.end_document(@implicit_end)
      end
    end

    # What sequences and mappings share. A mapping's children are its keys and values in turn.
    module Collection
      ANY = 0
      BLOCK = 1
      FLOW = 2

      attr_accessor :anchor, :tag, :implicit, :style

      def initialize(anchor = nil, tag = nil, implicit = true, style = BLOCK)
        super()
        @anchor = anchor
        @tag = tag
        @implicit = implicit
        @style = style
      end
    end
    private_constant :Collection

    class Sequence < Node
      include Collection

      def replay(handler)
        handler.start_sequence(@anchor, @tag, @implicit, @style)
        @children.each { |child| child.replay(handler) }
        handler.end_sequence
      end
    end

    class Mapping < Node
      include Collection

      def replay(handler)
        handler.start_mapping(@anchor, @tag, @implicit, @style)
        @children.each { |child| child.replay(handler) }
        handler.end_mapping
      end
    end

    class Scalar < Node
      ANY = 0
      PLAIN = 1
      SINGLE_QUOTED = 2
      DOUBLE_QUOTED = 3
      LITERAL = 4
      FOLDED = 5

      # `plain` and `quoted` say in which styles the tag may be left out.
      attr_accessor :value, :anchor, :tag, :plain, :quoted, :style

      def initialize(value, anchor = nil, tag = nil, plain = true, quoted = false, style = ANY)
        super()
        @value = value
        @anchor = anchor
        @tag = tag
        @plain = plain
        @quoted = quoted
        @style = style
      end

      def replay(handler) = handler.scalar(@value, @anchor, @tag, @plain, @quoted, @style)
    end

    class Alias < Node
      attr_accessor :anchor

      def initialize(anchor)
        super()
        @anchor = anchor
      end

      def replay(handler) = handler.alias(@anchor)
    end
  end
end
