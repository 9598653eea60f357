# frozen_string_literal: true

require "psych/revival"

module Psych
  module Visitors
    # Turns a tree of Nodes into objects. What has a tag is left to Revival.
    class ToRuby
      include Revival

      # Aliases share an object, but whatever walks the result meets it once for each. So a document is refused once
      # its aliases stand for more than this many nodes, plus this many for each that is written out.
      FREE_EXPANSION = 10_000_000
      EXPANSION_PER_NODE = 100
      # A long scalar counts as a node for each of this many bytes.
      BYTES_PER_NODE = 64
      private_constant :FREE_EXPANSION, :EXPANSION_PER_NODE, :BYTES_PER_NODE

      def self.create(symbolize_names: false, freeze: false, **scanning)
        classes = ClassLoader.new
        new(ScalarScanner.new(classes, **scanning), classes, symbolize_names: symbolize_names, freeze: freeze)
      end

      attr_reader :class_loader

      def initialize(scanner, class_loader, symbolize_names: false, freeze: false)
        @scanner = scanner
        @class_loader = class_loader
        @symbolize_names = symbolize_names
        @freeze = freeze
        @anchored = {}
        @sizes = Hash.new(1)
        @written = @expanded = 0
      end

      def accept(node)
        case node
        when Nodes::Alias then aliased(node.anchor)
        when Nodes::Document then accept(node.root)
        when Nodes::Stream then node.children.map { |document| accept(document) }
        else node.anchor ? measured(node) : build(node)
        end
      end

      private

      def aliased(anchor)
        @expanded += @sizes[anchor]
        if @expanded > FREE_EXPANSION + (@written * EXPANSION_PER_NODE)
          raise BadAlias, "Aliases expand to too much data: *#{anchor}"
        end

        @anchored.fetch(anchor) { raise AnchorNotDefined, anchor }
      end

      def measured(node)
        before = @written + @expanded
        object = register(node, build(node))
        @sizes[node.anchor] = @written + @expanded - before + (node.scalar? ? node.value.bytesize / BYTES_PER_NODE : 0)
        object
      end

      # Containers do this before they are filled, since they may hold themselves.
      def register(node, object)
        @anchored[node.anchor] = object if node.anchor
        object
      end

      def build(node)
        @written += 1
        object = node.tag ? revive(node) : untagged(node)
        return object unless @freeze

        object.instance_of?(String) ? -object : object.freeze
      end

      def untagged(node)
        case node
        when Nodes::Scalar then node.quoted ? node.value : @scanner.tokenize(node.value)
        when Nodes::Sequence then fill_array(register(node, []), node)
        else fill_hash(register(node, {}), node)
        end
      end

      def fill_array(array, node)
        node.children.each { |child| array << accept(child) }
        array
      end

      def fill_hash(hash, node, symbolize: @symbolize_names)
        node.children.each_slice(2) do |key_node, value_node|
          key = accept(key_node)
          value = accept(value_node)
          if key == "<<" && key_node.tag != "tag:yaml.org,2002:str" && (merged = merged(value, value_node))
            hash.merge!(merged)
          else
            key = key.to_sym if symbolize && key.is_a?(String)
            hash[key] = value
          end
        end
        hash
      end

      # What a merge key adds, or nil if its value is no mapping. In a list of mappings the first wins.
      def merged(value, node)
        return value if value.is_a?(Hash)

        {}.merge(*value.reverse) if node.sequence? && value.is_a?(Array) && value.all?(Hash)
      end
    end

    class NoAliasRuby < ToRuby
      private

      def aliased(_anchor) = raise(AliasesNotEnabled)
    end
  end
end
