# What some kinds of node offer beyond their fields.
module Prism
  module RegularExpressionOptions
    def options
      is_fixed = euc_jp? || windows_31j? || utf_8?
      chosen = {
        Regexp::IGNORECASE => ignore_case?, Regexp::EXTENDED => extended?, Regexp::MULTILINE => multi_line?,
        Regexp::FIXEDENCODING => is_fixed, Regexp::NOENCODING => ascii_8bit?
      }
      chosen.sum { |bit, is_set| is_set ? bit : 0 }
    end
  end

  module HeredocQuery
    def heredoc? = opening&.start_with?("<<")
  end

  module ConstantName
    def full_name_parts = [name]
    def full_name = name.name
  end

  module ConstantPathName
    def full_name_parts
      parts = []
      node = self
      while node in ConstantPathNode | ConstantPathTargetNode
        unless node.name
          raise ConstantPathNode::MissingNodesInConstantPathError,
                "Constant path contains missing nodes. Cannot compute full name"
        end

        parts.unshift(node.name)
        node = node.parent
      end
      return parts.unshift(node ? node.name : :"") if node in ConstantReadNode | nil

      raise ConstantPathNode::DynamicPartsInConstantPathError,
            "Constant path contains dynamic parts. Cannot compute full name"
    end

    def full_name = full_name_parts.join("::")
  end

  {
    RegularExpressionOptions => [
      RegularExpressionNode, InterpolatedRegularExpressionNode, MatchLastLineNode, InterpolatedMatchLastLineNode
    ],
    HeredocQuery => [StringNode, InterpolatedStringNode, XStringNode, InterpolatedXStringNode],
    ConstantName => [ConstantReadNode, ConstantWriteNode, ConstantTargetNode],
    ConstantPathName => [ConstantPathNode, ConstantPathTargetNode]
  }.each { |methods, kinds| kinds.each { |kind| kind.include(methods) } }
  private_constant :RegularExpressionOptions, :HeredocQuery, :ConstantName, :ConstantPathName

  # The names that Ruby 4.0 deprecates, and still has.
  { IfNode => :subsequent, RescueNode => :subsequent, UnlessNode => :else_clause, CaseNode => :else_clause,
    CaseMatchNode => :else_clause }.each { |kind, name| kind.alias_method(:consequent, name) }
  Node.subclasses.select { |kind| kind.method_defined?(:binary_operator) }.each do |kind|
    kind.alias_method(:operator, :binary_operator)
    kind.alias_method(:operator_loc, :binary_operator_loc)
  end

  class ConstantPathNode
    class DynamicPartsInConstantPathError < StandardError; end
    class MissingNodesInConstantPathError < StandardError; end
  end

  class RationalNode
    def value = Rational(numerator, denominator)
  end

  class ImaginaryNode
    def value = Complex(0, numeric.value)
  end

  class CallNode
    # With the `=` of an assignment.
    def full_message_loc = attribute_write? ? message_loc&.adjoin("=") : message_loc
  end

  class StringNode
    def to_interpolated
      part = copy(location: content_loc, opening_loc: nil, closing_loc: nil)
      flags = frozen? ? InterpolatedStringNodeFlags::FROZEN : 0
      InterpolatedStringNode.new(source, -1, location, flags, opening_loc, [part], closing_loc)
    end
  end

  class XStringNode
    def to_interpolated
      part = StringNode.new(source, node_id, content_loc, 0, nil, content_loc, nil, unescaped)
      InterpolatedXStringNode.new(source, -1, location, flags, opening_loc, [part], closing_loc)
    end
  end

  class ParametersNode
    # As `Method#parameters` would give them.
    def signature
      required, optional = keywords.partition { |keyword| keyword.is_a?(RequiredKeywordParameterNode) }
      [*requireds, *optionals, rest, *posts, *required, *optional, keyword_rest, block].flat_map do |node|
        signature_of(node)
      end
    end

    private

    def signature_of(node)
      case node
      when MultiTargetNode then [[:req]]
      when RequiredParameterNode then [[:req, node.name]]
      when OptionalParameterNode then [[:opt, node.name]]
      when RestParameterNode then [[:rest, node.name || :*]]
      when RequiredKeywordParameterNode then [[:keyreq, node.name]]
      when OptionalKeywordParameterNode then [[:key, node.name]]
      when KeywordRestParameterNode then [[:keyrest, node.name || :**]]
      when NoKeywordsParameterNode then [[:nokey]]
      when ForwardingParameterNode then [%i[rest *], %i[keyrest **], %i[block &]]
      when BlockParameterNode then [[:block, node.name || :&]]
      else []
      end
    end
  end
end
