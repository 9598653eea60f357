class Ripper
  # Turns Prism's tokens into Ripper's, which also cover the spaces between them.
  class Scanner
    # An error is a token too, with a message.
    Token = Struct.new(:event, :offset, :text, :state, :line, :column, :message) do
      def end_offset = offset + text.bytesize
    end

    # Any other type is a keyword, if it says so, or an operator.
    EVENTS = {
      on_CHAR: %i[CHARACTER_LITERAL], on___end__: %i[__END__], on_backref: %i[BACK_REFERENCE NUMBERED_REFERENCE],
      on_backtick: %i[BACKTICK PERCENT_LOWER_X], on_comma: %i[COMMA], on_comment: %i[COMMENT], on_const: %i[CONSTANT],
      on_cvar: %i[CLASS_VARIABLE], on_embdoc: %i[EMBDOC_LINE], on_embdoc_beg: %i[EMBDOC_BEGIN],
      on_embdoc_end: %i[EMBDOC_END], on_embexpr_beg: %i[EMBEXPR_BEGIN], on_embexpr_end: %i[EMBEXPR_END],
      on_embvar: %i[EMBVAR], on_float: %i[FLOAT], on_gvar: %i[GLOBAL_VARIABLE], on_heredoc_beg: %i[HEREDOC_START],
      on_heredoc_end: %i[HEREDOC_END], on_ident: %i[IDENTIFIER METHOD_NAME], on_ignored_nl: %i[IGNORED_NEWLINE],
      on_imaginary: %i[FLOAT_IMAGINARY FLOAT_RATIONAL_IMAGINARY INTEGER_IMAGINARY INTEGER_RATIONAL_IMAGINARY],
      on_int: %i[INTEGER], on_ivar: %i[INSTANCE_VARIABLE], on_label: %i[LABEL], on_label_end: %i[LABEL_END],
      on_lbrace: %i[BRACE_LEFT], on_lbracket: %i[BRACKET_LEFT BRACKET_LEFT_ARRAY],
      on_lparen: %i[PARENTHESIS_LEFT PARENTHESIS_LEFT_PARENTHESES], on_nl: %i[NEWLINE], on_period: %i[DOT],
      on_qsymbols_beg: %i[PERCENT_LOWER_I], on_qwords_beg: %i[PERCENT_LOWER_W],
      on_rational: %i[FLOAT_RATIONAL INTEGER_RATIONAL], on_rbrace: %i[BRACE_RIGHT], on_rbracket: %i[BRACKET_RIGHT],
      on_regexp_beg: %i[REGEXP_BEGIN], on_regexp_end: %i[REGEXP_END], on_rparen: %i[PARENTHESIS_RIGHT],
      on_semicolon: %i[SEMICOLON], on_symbeg: %i[SYMBOL_BEGIN], on_symbols_beg: %i[PERCENT_UPPER_I],
      on_tlambda: %i[MINUS_GREATER], on_tlambeg: %i[LAMBDA_BEGIN], on_tstring_beg: %i[STRING_BEGIN],
      on_tstring_content: %i[STRING_CONTENT], on_tstring_end: %i[STRING_END], on_words_beg: %i[PERCENT_UPPER_W],
      on_words_sep: %i[WORDS_SEP]
    }.flat_map { |event, types| types.product([event]) }.to_h.freeze

    BYTE_ORDER_MARK = "\xEF\xBB\xBF".b.freeze
    SKIPS_NEWLINE = EXPR_BEG | EXPR_CLASS | EXPR_FNAME | EXPR_DOT
    AT_END = /end-of-input|end of file|before EOF/

    attr_reader :result

    def initialize(text, file, line)
      encoding = text.encoding unless [Encoding::UTF_8, Encoding::US_ASCII].include?(text.encoding)
      @result = Prism.parse_lex(text, filepath: file, line:, encoding:)
      refused = @result.errors.find { |error| error.level == :argument }
      raise ArgumentError, refused.message if refused

      @source = @result.source
      @first_offset = text.byteslice(0, BYTE_ORDER_MARK.size).b == BYTE_ORDER_MARK ? BYTE_ORDER_MARK.size : 0
    end

    def tree = @result.value[0]

    # In the order of the text.
    def tokens = @tokens ||= with_spaces(lexed).each { |token| locate(token) }

    # The first error at each token. A text that only stops short has one, at its end.
    def errors
      @errors ||= begin
        found = @result.errors
        found = found.select { |error| AT_END.match?(error.message.b) }.first(1) if stops_short?
        found.map { |error| error_token(error) }.uniq(&:offset).sort_by(&:offset)
      end
    end

    def position(offset)
      line_start = [@source.line_start(offset), @first_offset].max
      [@source.line(offset), offset - line_start]
    end

    private

    def stops_short?
      at_end, others = @result.errors.map { |error| error.message.b }.partition { |message| AT_END.match?(message) }
      at_end.any? && others.all? { |message| message.start_with?("expected") }
    end

    def error_token(error)
      is_at_end = error.message.b.match?(/end-of-input|end of file/)
      offset = is_at_end ? @source.source.bytesize : error.location.start_offset
      at = tokens[(tokens.bsearch_index { |token| token.offset > offset } || tokens.size) - 1]
      at ||= locate(Token.new(nil, 0, "", EXPR_BEG))
      event = error.message.b.match?(/expected/) ? :on_parse_error : :compile_error
      Token.new(event, at.offset, at.text, at.state, at.line, at.column, error.message)
    end

    def locate(token)
      token.line, token.column = position(token.offset)
      token
    end

    # Prism's tokens as Ripper has them, in the order that they were read, where a heredoc's body follows its start.
    def lexed
      @lexed = []
      @heredocs = []
      @regexp_states = []
      @state_at_line_end = nil
      @states_before = {}
      @state = EXPR_BEG
      @result.value[1].each do |token, state|
        add(token, state) unless token.type == :EOF
        @state = parser_states.fetch(token.location.end_offset) { state_after(token, state) }
      end
      @heredocs.pop.dedent(@lexed) until @heredocs.empty?
      @lexed.flatten
    end

    def add(token, state)
      offset = token.location.start_offset
      made = Token.new(event_for(token.type), offset, token.value, state)
      made.state = @state_at_line_end if made.event == :on_comment && @state_at_line_end
      @states_before[offset] ||= state_before(made)
      @state_at_line_end = { on_nl: @state, on_comment: made.state }[made.event]
      case made.event
      when :on_heredoc_beg then @heredocs << Heredoc.new(made.text, @lexed.size + 1)
      when :on_heredoc_end then end_heredoc(made)
      when :on___end__ then made.text = made.text.lines.first
      when :on_words_sep then return @lexed << split(made, made.text.scan(/\r?\n|[^\n]+?(?=\r?\n|\z)/))
      when :on_regexp_beg then @regexp_states << state
      when :on_regexp_end then end_regexp(made)
      end
      @lexed << made unless made.text.empty?
    end

    # The lexer looks past comments for a leading dot before it ends a line.
    def state_before(token)
      return token.state if token.event == :on_comment

      @state_at_line_end && token.text.start_with?(".", "&.") ? @state_at_line_end : @state
    end

    def state_after(token, state) = token.type == :COMMENT && !state.anybits?(SKIPS_NEWLINE) ? EXPR_BEG : state

    # The states that the parser sets between two tokens, by where the first ends. Only spaces show them.
    def parser_states
      @parser_states ||= begin
        nodes = [tree]
        nodes.each { |node| nodes.concat(node.compact_child_nodes) }
        nodes.reverse.filter_map { |node| parser_state(node) }.to_h.transform_keys { |place| place&.end_offset }
      end
    end

    def parser_state(node)
      case node
      when Prism::SymbolNode then [node, EXPR_END] if node.opening == ":"
      when Prism::DefNode then [node.rparen_loc, EXPR_BEG]
      when Prism::AliasMethodNode then [node.new_name, EXPR_FNAME | EXPR_FITEM]
      when Prism::InNode then [node.in_loc, EXPR_BEG | EXPR_LABEL]
      when Prism::MatchPredicateNode, Prism::MatchRequiredNode then [node.operator_loc, EXPR_BEG | EXPR_LABEL]
      end
    end

    def event_for(type) = EVENTS.fetch(type) { type.start_with?("KEYWORD_") ? :on_kw : :on_op }

    def end_regexp(token)
      opening_state = @regexp_states.pop || @state
      ends_in_code = @lexed.last.is_a?(Token) && @lexed.last.event == :on_embexpr_end
      token.state = ends_in_code ? opening_state : @state
    end

    def end_heredoc(token)
      token.state = @state
      @heredocs.pop&.dedent(@lexed)
    end

    def split(token, texts)
      offset = token.offset
      texts.map { |text| Token.new(token.event, (offset += text.bytesize) - text.bytesize, text, token.state) }
    end

    def with_spaces(tokens)
      offset = @first_offset
      all = tokens.sort_by(&:offset).each_with_object([]) do |token, list|
        next if token.offset < offset

        if offset < token.offset
          list.concat(spaces(offset, token.offset, @states_before.fetch(token.offset, token.state)))
        end
        list << token
        offset = token.end_offset
      end
      @result.data_loc ? all : all.concat(spaces(offset, @source.source.bytesize, @state))
    end

    # A backslash that joins two lines is a token of its own. Whatever else Prism has passed over, Ripper does too.
    def spaces(from, to, state)
      text = @source.slice(from, to - from)
      blanks = text.b[/\A(?:\s|\\\r?\n)*/].force_encoding(text.encoding)
      split(Token.new(:on_sp, from, text, state), blanks.scan(/\\\r?\n|[^\\]+/))
    end

    # Sets apart the indentation that `<<~` removes.
    class Heredoc
      TAB_WIDTH = 8
      DEPTH = { on_embexpr_beg: 1, on_embexpr_end: -1 }.freeze

      def initialize(opening, first)
        @is_squiggly = opening.start_with?("<<~")
        @first = first
      end

      # Replaces each token of its text that starts a line, in `tokens`, with the indentation and the rest.
      def dedent(tokens)
        return unless @is_squiggly

        starts = line_starts(tokens)
        widths = starts.filter_map { |index| indentation(tokens[index]) unless blank?(tokens[index]) }
        return if widths.empty?

        starts.each do |index|
          tokens[index] = split(tokens[index], widths.min) if tokens[index].event == :on_tstring_content
        end
      end

      private

      def line_starts(tokens)
        depth = 0
        is_start = true
        (@first...tokens.size).select do |index|
          token = tokens[index]
          next false if token.is_a?(Array)

          starts = is_start && depth.zero?
          depth += DEPTH.fetch(token.event, 0)
          is_start = token.event == :on_tstring_content && token.text.end_with?("\n")
          starts
        end
      end

      def blank?(token) = token.text.b.match?(/\A[ \t]*\r?\n/)
      def indentation(token) = token.text.b[/\A[ \t]*/].each_char.inject(0) { |width, space| advance(width, space) }
      def advance(width, space) = space == "\t" ? (width / TAB_WIDTH + 1) * TAB_WIDTH : width + 1

      def split(token, most)
        width = 0
        length = token.text.b[/\A[ \t]*/].each_char.take_while { |space| (width = advance(width, space)) <= most }.size
        indent = Token.new(:on_ignored_sp, token.offset, token.text.byteslice(0, length), token.state)
        rest = Token.new(token.event, token.offset + length, token.text.byteslice(length..), token.state)
        [indent, rest].reject { |part| part.text.empty? }
      end
    end
  end
  private_constant :Scanner
end
