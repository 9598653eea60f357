# The input is source for Prism and Ripper, which must give a result for any text.
require "prism"
require "ripper"

def exercise(bytes)
  source = utf8(bytes)
  # A magic comment may name an encoding that there is not.
  attempt(ArgumentError) do
    case bytes.sum % 3
    when 0 then walk(Prism.parse_lex(source))
    when 1 then Ripper.sexp(source)
    else tokens(source)
    end
  end
end

def walk(result)
  tree, tokens = result.value
  nodes = [tree]
  nodes.each { |node| nodes.concat(node.compact_child_nodes) }
  (nodes + tokens.map(&:first) + result.errors + result.comments).each do |part|
    part.location.then { |place| [place.slice, place.start_line, place.end_character_column] }
  end
  tree.inspect if nodes.size < 20
end

def tokens(source)
  text = Ripper.tokenize(source).map(&:b).join
  return if source.b.match?(/<<|__END__|[\0\x04\x1A]|\A\xEF/n) || Prism.parse_failure?(source)

  expect_same(source.b, text)
end
