class Ripper
  # Conditions, loops, jumps and exceptions.
  class SexpWriter
    writes(:if) do |node|
      unless node.if_keyword_loc
        next [:ifop, visit(node.predicate), only(node.statements), only(node.subsequent.statements)]
      end

      conditional(node, node.if_keyword, node.then_keyword_loc) { [visit(node.subsequent)] }
    end

    writes(:unless) { |node| conditional(node, node.keyword, node.then_keyword_loc) { [visit(node.else_clause)] } }
    writes(:while, :until) { |node| conditional(node, node.keyword, node.do_keyword_loc) { [] } }
    writes(:else) { |node| [:else, statements(node.statements, node.else_keyword_loc.end_offset)] }

    writes(:for) do |node|
      [:for, visit(node.index), visit(node.collection), clause(node.statements, node.collection, node.do_keyword_loc)]
    end

    writes(:case, :case_match) do |node|
      branches = node.conditions.reverse.inject(visit(node.else_clause)) { |rest, branch| visit(branch) << rest }
      [:case, visit(node.predicate), branches]
    end

    writes(:when) do |node|
      [:when, with_splats(node.conditions), clause(node.statements, node.conditions.last, node.then_keyword_loc)]
    end

    writes(:return) { |node| node.arguments ? [:return, arguments(node.arguments.arguments, nil, nil)] : [:return0] }
    writes(:break, :next) { |node| [node.keyword.to_sym, arguments(node.arguments&.arguments, nil, nil) || []] }
    writes(:redo, :retry) { |node| [node.slice.to_sym] }

    writes(:begin) { |node| [:begin, body(node, node.begin_keyword_loc.end_offset)] }
    writes(:ensure) { |node| [:ensure, statements(node.statements, node.ensure_keyword_loc.end_offset)] }
    writes(:rescue_modifier) { |node| [:rescue_mod, visit(node.expression), visit(node.rescue_expression)] }

    writes(:rescue) do |node|
      header = node.reference || node.exceptions.last || node.keyword_loc
      [
        :rescue, rescued(node.exceptions), visit(node.reference),
        clause(node.statements, header, node.then_keyword_loc), visit(node.subsequent)
      ]
    end

    writes(:parentheses) { |node| [:paren, parenthesized(node)] }

    writes(:pre_execution, :post_execution) do |node|
      [node.keyword.to_sym, statements(node.statements, node.opening_loc.end_offset)]
    end

    private

    def only(statements) = visit(statements.body.first)

    def conditional(node, keyword, separator)
      is_modifier = node.statements && node.statements.start_offset < node.predicate.start_offset
      return [:"#{keyword}_mod", visit(node.predicate), only(node.statements)] if is_modifier

      [keyword.to_sym, visit(node.predicate), clause(node.statements, node.predicate, separator), *yield]
    end

    def rescued(exceptions)
      return if exceptions.empty?

      exceptions.one? && !exceptions.first.is_a?(Prism::SplatNode) ? visit_all(exceptions) : several(exceptions)
    end

    def parenthesized(node)
      return [visit(node.body)] unless node.body in Prism::StatementsNode | nil

      statements(node.body, node.opening_loc.end_offset)
    end
  end
end
