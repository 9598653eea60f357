# Ways to walk a tree. Each has a method for every kind of node, such as `visit_call_node`.
module Prism
  class BasicVisitor
    def visit(node) = node&.accept(self)
    def visit_all(nodes) = nodes.each { |node| node&.accept(self) }
    def visit_child_nodes(node) = node.compact_child_nodes.each { |child| child.accept(self) }
  end

  # Visits every node, unless a subclass says otherwise.
  class Visitor < BasicVisitor
    Description::NODES.each { |kind| alias_method :"visit_#{kind.type}", :visit_child_nodes }
  end

  # A visitor whose methods give values.
  class Compiler < Visitor
    def visit_all(nodes) = nodes.map { |node| node&.accept(self) }
    def visit_child_nodes(node) = node.compact_child_nodes.map { |child| child.accept(self) }

    Description::NODES.each { |kind| alias_method :"visit_#{kind.type}", :visit_child_nodes }
  end

  # Copies a tree, with what a subclass's methods give in place of some nodes.
  class MutationCompiler < Compiler
    Description::NODES.each do |kind|
      children = kind.fields.select(&:child?).map(&:name)
      define_method(:"visit_#{kind.type}") do |node|
        changes = children.to_h do |name|
          child = node.public_send(name)
          [name, child.is_a?(Array) ? visit_all(child) : visit(child)]
        end
        node.copy(**changes)
      end
    end
  end

  # Calls listeners' methods, such as `on_call_node_enter` and `on_call_node_leave`, in one walk.
  class Dispatcher < Visitor
    attr_reader :listeners

    def initialize
      super
      @listeners = {}
    end

    def register(listener, *events) = events.each { |event| (listeners[event] ||= []) << listener }

    def register_public_methods(listener)
      register(listener, *listener.public_methods(false).grep(/\Aon_.+_(?:enter|leave)\z/))
    end

    def dispatch(node) = visit(node)
    def dispatch_once(node) = %w[enter leave].each { |moment| notify(:"on_#{node.type}_#{moment}", node) }

    Description::NODES.each do |kind|
      enter, leave = %w[enter leave].map { |moment| :"on_#{kind.type}_#{moment}" }
      define_method(:"visit_#{kind.type}") do |node|
        notify(enter, node)
        visit_child_nodes(node)
        notify(leave, node)
      end
    end

    private

    def notify(event, node) = listeners[event]&.each { |listener| listener.public_send(event, node) }
  end
end
