class Ripper
  # Methods, lambdas, classes and modules.
  class SexpWriter
    writes(:def) do |node|
      list = node.lparen_loc ? [:paren, parameters(node.parameters)] : parameters(node.parameters)
      rest = [token(node.name_loc), list, method_body(node)]
      node.receiver ? [:defs, singleton(node.receiver), token(node.operator_loc), *rest] : [:def, *rest]
    end

    writes(:lambda) do |node|
      header = node.parameters if node.parameters.is_a?(Prism::BlockParametersNode)
      list = header&.opening_loc ? [:paren, parameters(header.parameters)] : parameters(header&.parameters)
      offset = node.opening_loc.end_offset
      [:lambda, list, node.opening == "{" ? statements(node.body, offset) : body(node.body, offset)]
    end

    writes(:class) do |node|
      inside = body(node.body, (node.superclass || node.constant_path).end_offset, node.superclass ? 1 : 0)
      [:class, defined_name(node.constant_path), visit(node.superclass), inside]
    end

    writes(:module) do |node|
      [:module, defined_name(node.constant_path), body(node.body, node.constant_path.end_offset)]
    end

    writes(:singleton_class) do |node|
      [:sclass, visit(node.expression), body(node.body, node.expression.end_offset, 1)]
    end

    writes(:alias_method) { |node| [:alias, visit(node.new_name), visit(node.old_name)] }
    writes(:alias_global_variable) { |node| [:var_alias, token(node.new_name), token(node.old_name)] }
    writes(:undef) { |node| [:undef, visit_all(node.names)] }

    writes(:required_parameter) { |node| token(node) }
    writes(:optional_parameter, :optional_keyword_parameter) { |node| [token(node), visit(node.value)] }
    writes(:required_keyword_parameter) { |node| [token(node), false] }
    writes(:rest_parameter) { |node| [:rest_param, name_of(node)] }
    writes(:keyword_rest_parameter) { |node| [:kwrest_param, name_of(node)] }
    writes(:block_parameter) { |node| [:blockarg, name_of(node)] }
    writes(:no_keywords_parameter) { |_| :nil }
    writes(:forwarding_parameter) { |_| [:args_forward] }
    writes(:implicit_rest) { |_| [:excessed_comma] }

    private

    def name_of(parameter) = parameter.name_loc && token(parameter.name_loc)
    def defined_name(path) = path.is_a?(Prism::ConstantReadNode) ? [:const_ref, token(path)] : visit(path)

    def singleton(node)
      return visit(node) unless node.is_a?(Prism::ParenthesesNode)

      [:paren, parenthesized(node).first]
    end

    def method_body(node)
      return [:bodystmt, only(node.body), nil, nil, nil] if node.equal_loc
      return body(node.body, node.rparen_loc.end_offset) if node.rparen_loc

      body(node.body, (node.parameters || node.name_loc).end_offset, 1)
    end

    def parameters(node)
      return [:params, *Array.new(7)] unless node

      list = ->(nodes) { visit_all(nodes) if nodes.any? }
      [
        :params, list[node.requireds], list[node.optionals], visit(node.rest), list[node.posts], list[node.keywords],
        visit(node.keyword_rest), visit(node.block)
      ]
    end
  end
end
