require "ripper"

[
  "def a(b) = b + -1 # c",
  "a = <<~X + <<Y # c\n  a\n   \#{1} b\n\n  X\ny\nY\nz",
  "%w[a  b\n c] \\\n+ :a + :\"b\" + ?a\n\n=begin\nx\n=end\n__END__\nq",
  "a\n  # c\n  .b # d\n\nb\n  # e\nc",
  "{a: 1, \"b\": /x\#$a/i}; ->(a){ `x` }; alias é b",
  "a 1\r\nb"
].each { |source| Ripper.lex(source).each { |place, event, text, state| puts "#{place} #{event} #{text.inspect} #{state}" } }

p Ripper.tokenize("a.b 1"), Ripper.lex("a", "-", 5), Ripper.lex(""), Ripper.lex_state_name(Ripper::EXPR_BEG_ANY)
lexer = Ripper::Lexer.new("if a")
p lexer.lex.size, lexer.error?, lexer.errors.map(&:event)
p Ripper::Lexer.new("'a").scan.map { [_1.event, _1.message] }
state = Ripper::Lexer.new("(").scan.last.state
p state, state.allbits?(Ripper::EXPR_LABEL), state & Ripper::EXPR_BEG, state == 1025

class Shout < Ripper::Filter
  def on_ident(text, out) = out << text.upcase << "@#{lineno}:#{column}"
  def on_default(_event, text, out) = out << text
end
puts Shout.new("a + 1\n  b").parse(+"")

class Comments < Ripper
  def on_comment(text) = puts("#{lineno} #{text}")
end
Comments.new("a # one\n# two\n").parse
