class Ripper
  # Calls, with their arguments and blocks, and the operators that are calls.
  class SexpWriter
    writes(:call) do |node|
      next assignment_call(node) if node.attribute_write?

      with_block(node.receiver && !node.call_operator_loc ? operator_call(node) : named_call(node), node.block)
    end

    writes(:super) do |node|
      list = arguments(node.arguments&.arguments, node.block, node.rparen_loc)
      with_block([:super, node.lparen_loc ? [:arg_paren, list] : list], node.block)
    end

    writes(:forwarding_super) { |node| with_block([:zsuper], node.block) }

    writes(:yield) do |node|
      list = arguments(node.arguments&.arguments, nil, node.rparen_loc)
      next [:yield, [:paren, list || []]] if node.lparen_loc

      list ? [:yield, list] : [:yield0]
    end

    writes(:block) do |node|
      header = block_header(node.parameters)
      offset = (header ? node.parameters : node.opening_loc).end_offset
      if node.opening == "{"
        [:brace_block, header, statements(node.body, offset)]
      else
        [:do_block, header, body(node.body, offset)]
      end
    end

    writes(:forwarding_arguments) { |_| [:args_forward] }
    writes(:keyword_hash) { |node| [:bare_assoc_hash, visit_all(node.elements)] }
    writes(:match_write) { |node| visit(node.call) }
    writes(:and, :or) { |node| [:binary, visit(node.left), node.operator.to_sym, visit(node.right)] }
    writes(:defined) { |node| [:defined, visit(node.value)] }

    private

    def with_block(call, block) = block.is_a?(Prism::BlockNode) ? [:method_add_block, call, visit(block)] : call

    def block_header(header)
      return unless header.is_a?(Prism::BlockParametersNode)

      [:block_var, parameters(header.parameters), header.locals.any? && header.locals.map { |local| token(local) }]
    end

    def assignment_call(node)
      *given, assigned = node.arguments.arguments
      [:assign, node.call_operator_loc ? field(node) : index_field(node, given), value(assigned)]
    end

    def operator_call(node)
      given = node.arguments&.arguments
      return [:aref, visit(node.receiver), arguments(given, node.block, node.closing_loc)] if node.name == :[]
      return [:binary, visit(node.receiver), node.message.to_sym, visit(given.first)] if given
      return [:unary, node.name, visit(node.receiver)] unless node.message == "not"

      is_joined = node.receiver.start_offset == node.message_loc.end_offset
      is_empty = is_joined && (node.receiver in Prism::ParenthesesNode[body: nil])
      [:unary, :not, (visit(node.receiver) unless is_empty)]
    end

    def named_call(node)
      name = node.message_loc ? token(node.message_loc) : :call
      list = arguments(node.arguments&.arguments, node.block, node.closing_loc)
      receiver = [visit(node.receiver), token(node.call_operator_loc)] if node.receiver
      callee = receiver ? [:call, *receiver, name] : [:fcall, name]
      return [:method_add_arg, callee, [:arg_paren, list]] if node.opening_loc
      return [receiver ? :command_call : :command, *receiver, name, list] if list
      return callee if receiver

      node.variable_call? ? [:vcall, name] : [:method_add_arg, callee, []]
    end

    # `nil` if there are none.
    def arguments(given, block, closing)
      given ||= []
      return [:args_add_block, with_splats(given), visit(block.expression)] if block.is_a?(Prism::BlockArgumentNode)
      return if given.empty?
      return visit(given.first) if given in [Prism::ForwardingArgumentsNode]

      is_bare = given.last.is_a?(Prism::ForwardingArgumentsNode) || command?(given.last) ||
                trailing_comma?(given.last, closing)
      is_bare ? with_splats(given) : [:args_add_block, with_splats(given), false]
    end

    # Whether it has arguments with no parentheses around them.
    def command?(node)
      case node
      when Prism::CallNode
        is_named = !node.receiver || node.call_operator_loc
        is_named && !node.opening_loc && !node.attribute_write? &&
          (node.arguments || node.block.is_a?(Prism::BlockArgumentNode))
      when Prism::SuperNode, Prism::YieldNode then node.arguments && !node.lparen_loc
      end
    end
  end
end
