class Ripper
  # Variables and constants, and all that can be assigned to.
  class SexpWriter
    VARIABLES = %i[local_variable instance_variable class_variable global_variable constant].freeze
    OPERATIONS = %w[and or operator].freeze

    VARIABLES.each do |kind|
      writes(:"#{kind}_read") { |node| [:var_ref, token(node)] }
      writes(:"#{kind}_target") { |node| [:var_field, token(node)] }
      writes(:"#{kind}_write") { |node| [:assign, [:var_field, token(node)], value(node.value)] }
      writes(*OPERATIONS.map { "#{kind}_#{_1}_write" }) { |node| operation(node, [:var_field, token(node)]) }
    end

    writes(:it_local_variable_read) { |node| [:vcall, token(node)] }
    writes(:back_reference_read, :numbered_reference_read) { |node| token(node) }
    writes(:shareable_constant) { |node| visit(node.write) }

    writes(:constant_path) { |node| constant_path(node, :ref) }
    writes(:constant_path_target) { |node| constant_path(node, :field) }
    writes(:constant_path_write) { |node| [:assign, constant_path(node.target, :field), value(node.value)] }

    writes(*OPERATIONS.map { "constant_path_#{_1}_write" }) do |node|
      operation(node, constant_path(node.target, :field))
    end

    writes(:call_target) { |node| field(node) }
    writes(*OPERATIONS.map { "call_#{_1}_write" }) { |node| operation(node, field(node)) }
    writes(:index_target) { |node| index_field(node) }
    writes(*OPERATIONS.map { "index_#{_1}_write" }) { |node| operation(node, index_field(node)) }

    writes(:multi_write) { |node| [:massign, targets(node), value(node.value)] }
    writes(:multi_target) { |node| targets(node) }

    private

    def constant_path(node, use)
      if node.parent
        [:"const_path_#{use}", visit(node.parent), token(node.name_loc)]
      else
        [:"top_const_#{use}", token(node.name_loc)]
      end
    end

    def field(node) = [:field, visit(node.receiver), token(node.call_operator_loc), token(node.message_loc)]

    def index_field(node, given = node.arguments&.arguments)
      [:aref_field, visit(node.receiver), arguments(given, node.block, node.closing_loc)]
    end

    def operation(node, target)
      operator = node.respond_to?(:binary_operator_loc) ? node.binary_operator_loc : node.operator_loc
      [:opassign, target, token(operator), value(node.value)]
    end

    def value(node)
      if node.is_a?(Prism::RescueModifierNode)
        return [:rescue_mod, value(node.expression), visit(node.rescue_expression)]
      end

      node.is_a?(Prism::ArrayNode) && !node.opening_loc ? several(node.elements) : visit(node)
    end

    def targets(node)
      rest = [[:rest_param, visit(node.rest.expression)]] if node.rest.is_a?(Prism::SplatNode)
      list = [*visit_all(node.lefts), *rest, *visit_all(node.rights)]
      node.lparen_loc ? list.unshift(:mlhs) : list
    end
  end
end
