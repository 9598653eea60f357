# The little of RubyVM that tools take for granted once the engine is "ruby": checking syntax, and finding the source of
# a block or of a line of a backtrace. It has none of Ruby's bytecode.
class RubyVM
  class InstructionSequence
    attr_reader :path, :absolute_path, :first_lineno, :label

    class << self
      def compile(source, file = nil, path = nil, line = nil, _options = nil)
        source = source.read if source.is_a?(IO)
        file ||= "<compiled>"
        RubyVM.__send__(:check_syntax, source, file, line || 1)
        allocate.__send__(:describe, "<compiled>", file, path || file, line || 1, source.dup)
      end
      alias new compile

      def compile_file(file, options = nil) = compile(File.read(file), File.path(file), File.realpath(file), 1, options)

      # Ruby's other options choose among optimisations of its bytecode, and change no result.
      def compile_option=(options)
        changing = options.slice(:tailcall_optimization, :frozen_string_literal).select { |_, on| on } if options in Hash
        raise NotImplementedError, "Inlay has no compile option #{changing.keys.join(" or ")}" if changing&.any?
      end

      def of(body)
        file, line = body.source_location if body in Proc | Method | UnboundMethod
        return unless file

        path = File.realpath(file) if File.file?(file)
        allocate.__send__(:describe, body.is_a?(Proc) ? nil : body.original_name.name, file, path || file, line, nil)
      end
    end

    # No source is kept, as when `RubyVM.keep_script_lines` is off in Ruby.
    def script_lines = nil

    def eval
      raise TypeError, "attempt to evaluate dummy InstructionSequence" unless @source

      TOPLEVEL_BINDING.dup.eval(@source, path, first_lineno)
    end

    # Only the head of Ruby's array, up to the first line.
    def to_a
      [nil, nil, nil, nil, { parser: :prism, code_location: }.compact, label, path, absolute_path, first_lineno]
    end

    %i[disasm disassemble to_binary each_child trace_points].each do |name|
      define_method(name) { |*| raise NotImplementedError, "Inlay has none of Ruby's bytecode" }
    end

    private

    def describe(label, path, absolute_path, first_lineno, source)
      @label, @path, @absolute_path, @first_lineno, @source = label, path, absolute_path, first_lineno, source
      self
    end

    # It is known if no other block or method starts on the same line.
    def code_location
      return if @source || !File.file?(absolute_path)

      types = label ? %i[def_node] : %i[block_node lambda_node]
      found = RubyVM.__send__(:nodes_at, absolute_path, first_lineno, types).select { _1.start_line == first_lineno }
      return unless found in [node]

      place = node.type == :lambda_node ? (node.parameters&.location || node.opening_loc) : node.location
      [place.start_line, place.start_column, node.end_line, node.end_column]
    end
  end

  module AbstractSyntaxTree
    BODY_TYPES = %i[def_node lambda_node block_node].freeze
    # What can stand in a backtrace.
    RUNNING_TYPES = %i[
      call_node call_operator_write_node call_and_write_node call_or_write_node index_operator_write_node
      index_and_write_node index_or_write_node local_variable_operator_write_node constant_read_node constant_path_node
      constant_path_operator_write_node super_node forwarding_super_node yield_node
    ].concat(BODY_TYPES).freeze
    private_constant :BODY_TYPES, :RUNNING_TYPES

    class Node
      private_class_method :new
    end

    class << self
      def of(_body, **) = raise("cannot get AST for ISEQ compiled by prism")

      # The id of the node in Prism's tree of the file, or `nil` if there is no file or the node is in doubt.
      def node_id_for_backtrace_location(location)
        unless location.is_a?(Thread::Backtrace::Location)
          raise TypeError, "Thread::Backtrace::Location object expected"
        end

        path = location.absolute_path
        return unless path && File.file?(path)

        nodes = RubyVM.__send__(:nodes_at, path, location.lineno, RUNNING_TYPES)
        nodes.select! do |node|
          is_there = RubyVM.__send__(:stands_at?, location, node.start_offset, node.end_offset)
          is_there.nil? ? node.start_line == location.lineno && BODY_TYPES.include?(node.type) : is_there
        end
        nodes.first.node_id if nodes.one?
      end

      %i[parse parse_file].each do |name|
        define_method(name) { |*, **| raise NotImplementedError, "use Prism.#{name}" }
      end
    end
  end

  # The nodes of these types that reach over a line of a file.
  private_class_method def self.nodes_at(path, line, types)
    require "prism"
    nodes = [Prism.parse_file(path).value]
    # A heredoc's parts lie beyond the lines of what holds it, so no branch can be left out.
    nodes.each { |node| nodes.concat(node.compact_child_nodes) }
    nodes.select { |node| types.include?(node.type) && line.between?(node.start_line, node.end_line) }
  end
end
