require "ripper/core"

class Ripper
  # The tree as nested arrays, or `nil` if the source has an error.
  def self.sexp(source, filename = "-", lineno = 1, raise_errors: false)
    scanner = new(source, filename, lineno).__send__(:scanner)
    return SexpWriter.new(scanner).visit(scanner.tree) if scanner.result.success?
    raise SyntaxError, scanner.errors.first.message if raise_errors

    nil
  end

  def self.sexp_raw(*, **) = raise(NotImplementedError, "Ripper.sexp_raw is not built")

  # Writes Prism's nodes as the rules of Ruby's older grammar. The files in `sexp` have a method for each kind of node.
  class SexpWriter < Prism::BasicVisitor
    def initialize(scanner)
      super()
      @scanner = scanner
      @tokens = scanner.tokens
    end

    def visit_all(nodes) = nodes.map { |node| visit(node) }
    def visit_program_node(node) = [:program, statements(node.statements, 0)]

    private

    def index_from(offset) = @tokens.bsearch_index { |token| token.offset >= offset } || @tokens.size
    def tokens_between(from, to) = @tokens[index_from(from)...index_from(to)] || []
    def leaf(token) = [:"@#{token.event.name.delete_prefix("on_")}", token.text, [token.line, token.column]]

    # The token that starts where a location or a node does.
    def token(place) = leaf(@tokens[index_from(place.start_offset)])

    # Whether a comma is the last thing before `closing`.
    def trailing_comma?(last, closing)
      closing && tokens_between(last.end_offset, closing.start_offset).any? { |token| token.event == :on_comma }
    end

    # A list of statements starts with an empty one if an end of a line or a semicolon comes first, beyond the
    # `expected` ones that end the header before `offset`.
    def statements(node, offset, expected = 0)
      return [[:void_stmt]] if node.nil? || node.body.empty?

      list = visit_all(node.body)
      terminators(offset, node.body.first.start_offset) > expected ? list.unshift([:void_stmt]) : list
    end

    # Only the first end of a line can count, since the lexer ignores those that follow it or a semicolon.
    def terminators(from, to)
      ends = tokens_between(from, to).select do |token|
        if token.event == :on_comment
          token.state.nobits?(Scanner::SKIPS_NEWLINE)
        else
          (token.event in :on_semicolon | :on_nl)
        end
      end
      ends.select.with_index { |token, index| index.zero? || token.event == :on_semicolon }.size
    end

    # The statements after a header that ends in `keyword`, such as `then`, or else in a terminator.
    def clause(node, header, keyword)
      # Prism gives an `elsif` the `then` of the branch before it.
      has_keyword = keyword && keyword.start_offset >= header.end_offset
      has_keyword ? statements(node, keyword.end_offset) : statements(node, header.end_offset, 1)
    end

    # A body that may have `rescue`, `else` and `ensure`.
    def body(node, offset, expected = 0)
      return [:bodystmt, statements(node, offset, expected), nil, nil, nil] unless node.is_a?(Prism::BeginNode)

      [
        :bodystmt, statements(node.statements, offset, expected), visit(node.rescue_clause),
        visit(node.else_clause)&.last, visit(node.ensure_clause)
      ]
    end

    # A list that may have splats, each of which wraps all that is before it.
    def with_splats(nodes)
      nodes.inject([]) do |list, node|
        node.is_a?(Prism::SplatNode) ? [:args_add_star, list, visit(node.expression)] : list << visit(node)
      end
    end

    # Several values, as on the right of an assignment.
    def several(nodes)
      *others, last = nodes
      return [:mrhs_new_from_args, with_splats(others), visit(last)] unless last.is_a?(Prism::SplatNode)

      [:mrhs_add_star, others.empty? ? [] : [:mrhs_new_from_args, with_splats(others)], visit(last.expression)]
    end

    # Defines the method for each of some kinds of node.
    private_class_method def self.writes(*types, &) = types.each { |type| define_method(:"visit_#{type}_node", &) }
  end
  private_constant :SexpWriter
end

%w[assignments calls control definitions literals patterns].each { require "ripper/sexp/#{_1}" }
