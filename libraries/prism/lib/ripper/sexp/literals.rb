class Ripper
  # Numbers, strings, symbols, regexps and collections.
  class SexpWriter
    writes(*%w[self nil true false source_file source_line source_encoding]) { |node| [:var_ref, token(node)] }
    writes(:range, :flip_flop) { |node| [node.exclude_end? ? :dot3 : :dot2, visit(node.left), visit(node.right)] }

    writes(:integer, :float, :rational, :imaginary) do |node|
      first, digits = tokens_between(node.start_offset, node.end_offset)
      digits ? [:unary, :"#{first.text}@", leaf(digits)] : token(node)
    end

    writes(:string) { |node| node.opening == "?" ? token(node) : [:string_literal, [:string_content, *parts(node)]] }

    writes(:interpolated_string) do |node|
      is_joined = node.parts.any? do |part|
        (part in Prism::StringNode | Prism::InterpolatedStringNode) && part.opening_loc
      end
      next [:string_literal, [:string_content, *parts(node)]] unless is_joined

      visit_all(node.parts).inject { |left, right| [:string_concat, left, right] }
    end

    writes(:x_string, :interpolated_x_string) { |node| [:xstring_literal, parts(node)] }

    writes(*%w[regular_expression match_last_line].flat_map { [_1, "interpolated_#{_1}"] }) do |node|
      [:regexp_literal, parts(node), token(node.closing_loc)]
    end

    writes(:symbol) do |node|
      next [:dyna_symbol, [:string_content, *parts(node)]] if node.opening && node.opening != ":"
      next token(node) if node.closing == ":"

      [:symbol_literal, node.opening ? [:symbol, token(node.value_loc)] : token(node)]
    end

    writes(:interpolated_symbol) { |node| [:dyna_symbol, [:string_content, *parts(node)]] }
    writes(:embedded_statements) { |node| [:string_embexpr, statements(node.statements, node.opening_loc.end_offset)] }
    writes(:embedded_variable) { |node| [:string_dvar, visit(node.variable)] }

    writes(:array) do |node|
      case node.opening
      when /\A%[wi]/ then [:array, node.elements.flat_map { |word| parts(word) }]
      when /\A%[WI]/ then [:array, node.elements.map { |word| parts(word) }]
      else [:array, (with_splats(node.elements) if node.elements.any?)]
      end
    end

    writes(:hash) { |node| [:hash, ([:assoclist_from_args, visit_all(node.elements)] if node.elements.any?)] }
    writes(:assoc) { |node| [:assoc_new, visit(node.key), visit(node.value)] }
    writes(:assoc_splat) { |node| [:assoc_splat, visit(node.value)] }
    writes(:implicit) { |_| nil }

    private

    # The text and the interpolations inside a literal.
    def parts(node)
      case node
      when Prism::EmbeddedStatementsNode, Prism::EmbeddedVariableNode then [visit(node)]
      when Prism::SymbolNode then text_at(node.value_loc)
      else node.respond_to?(:parts) ? node.parts.flat_map { |part| parts(part) } : text_at(node.content_loc)
      end
    end

    def text_at(place)
      return [] unless place

      tokens_between(place.start_offset, place.end_offset).filter_map do |token|
        leaf(token) if token.event == :on_tstring_content
      end
    end
  end
end
