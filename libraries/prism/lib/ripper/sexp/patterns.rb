class Ripper
  # Pattern matching.
  class SexpWriter
    writes(:match_predicate, :match_required) do |node|
      [:case, visit(node.value), [:in, pattern(node.pattern), nil, nil]]
    end

    writes(:in) { |node| [:in, pattern(node.pattern), clause(node.statements, node.pattern, node.then_loc)] }
    writes(:alternation_pattern) { |node| [:binary, pattern(node.left), :|, pattern(node.right)] }
    writes(:capture_pattern) { |node| [:binary, pattern(node.value), :"=>", visit(node.target)] }
    writes(:pinned_variable) { |node| visit(node.variable) }
    writes(:pinned_expression) { |node| [:begin, visit(node.expression)] }

    writes(:array_pattern) do |node|
      rest = rest_pattern(node.rest) if node.rest.is_a?(Prism::SplatNode)
      [:aryptn, visit(node.constant), patterns(node.requireds), rest, patterns(node.posts)]
    end

    writes(:find_pattern) do |node|
      [:fndptn, visit(node.constant), rest_pattern(node.left), patterns(node.requireds), rest_pattern(node.right)]
    end

    writes(:hash_pattern) do |node|
      pairs = node.elements.map do |pair|
        [pair.key.opening ? visit(pair.key).last : visit(pair.key), pattern(pair.value)]
      end
      rest = node.rest.is_a?(Prism::NoKeywordsParameterNode) ? %i[var_field nil] : visit(node.rest&.value)
      [:hshptn, visit(node.constant), (pairs if pairs.any? || node.rest), rest]
    end

    private

    def pattern(node) = node.is_a?(Prism::ParenthesesNode) ? pattern(node.body) : visit(node)
    def patterns(nodes) = (nodes.map { |node| pattern(node) } if nodes.any?)
    def rest_pattern(splat) = visit(splat.expression) || [:var_field, nil]
  end
end
