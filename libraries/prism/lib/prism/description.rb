module Prism
  # What the linked Prism says of its tokens, diagnostics, flags and nodes, under the names that Ruby 4.0 has for them.
  module Description
    # `kind` is Prism's type for it, such as `:node?`. A field with no name is newer than Ruby 4.0, and is dropped.
    Field = Struct.new(:name, :kind) do
      def child? = kind.start_with?("node")
      def location? = kind.start_with?("location")
    end

    # `type` is the name in snake case. `flags` is the name of its module of flags, if it has any of its own.
    NodeKind = Struct.new(:name, :type, :flags, :serialized_fields) do
      def fields = @fields ||= serialized_fields.select(&:name)
      def flag_names = FLAGS.fetch(flags, [])
    end

    RENAMED_NODES = { "ErrorRecoveryNode" => "MissingNode" }.freeze

    RENAMED_FIELDS = {
      "ErrorRecoveryNode" => { unexpected: nil },
      "ForwardingSuperNode" => { keyword_loc: nil },
      "InNode" => { in_keyword_loc: :in_loc, then_keyword_loc: :then_loc },
      "MatchPredicateNode" => { keyword_loc: :operator_loc },
      "SymbolNode" => { content_loc: :value_loc },
      "UnlessNode" => { unless_keyword_loc: :keyword_loc },
      "UntilNode" => { until_keyword_loc: :keyword_loc, end_keyword_loc: :closing_loc },
      "WhenNode" => { when_keyword_loc: :keyword_loc },
      "WhileNode" => { while_keyword_loc: :keyword_loc, end_keyword_loc: :closing_loc }
    }.freeze

    RENAMED_TOKENS = {
      BRACE_LEFT_ARGUMENT: :BRACE_LEFT, BRACE_LEFT_HASH: :BRACE_LEFT, KEYWORD_DO_BLOCK: :KEYWORD_DO,
      KEYWORD_DO_LAMBDA: :KEYWORD_DO, NEWLINE_TERMINATOR: :NEWLINE, PARENTHESIS_LEFT_GROUPING: :PARENTHESIS_LEFT,
      WORDS_SEP_IMPLICIT: nil, XSTRING_BEGIN: :BACKTICK
    }.freeze

    def self.node_kind(linked_name, flags, *fields)
      renamed = RENAMED_FIELDS.fetch(linked_name, {})
      fields = fields.map do |field|
        name, kind = field.split(":").map(&:to_sym)
        Field.new(renamed.fetch(name, name), kind)
      end
      name = RENAMED_NODES.fetch(linked_name, linked_name)
      NodeKind.new(name, name.gsub(/(?<=.)[A-Z]/, '_\0').downcase.to_sym, (flags unless flags == "-"), fields)
    end

    lines = Native.description.lines.map(&:split).group_by(&:shift)

    # Tokens and nodes are numbered from 1, and diagnostics from 0.
    TOKENS = lines["tokens"][0].map(&:to_sym).map { |type| RENAMED_TOKENS.fetch(type, type) }.freeze
    DIAGNOSTICS = lines["diagnostics"][0].map { |type| type.downcase.to_sym }.freeze
    FLAGS = lines["flags"].to_h { |name, *flags| [name, flags] }.freeze
    NODES = lines["node"].map { |words| node_kind(*words) }.freeze
    NODES_BY_TYPE = NODES.to_h { |kind| [kind.type, kind] }.freeze
  end
  private_constant :Description
end
