require "strscan"

def show
  p yield
rescue StandardError => e
  p e
end

s = StringScanner.new("test string é")
p s, s.scan(/te/), s, s.scan("st"), s[1], s.named_captures, s.captures, s.size
show { s["a"] }
p s.check_until(/r/), s.exist?("g"), s.scan_until("ng"), s, s.pre_match, s.post_match, s.matched_size
p s.getch, s.charpos, s.peek(1), s.peek_byte, s.getch, s.charpos, s.pos, s.eos?, s.getch, s.matched?, s
show { s.unscan }
show { s.pos = 100 }
s.pos = -2
p s.rest, s.rest_size, s.get_byte, s.scan_byte, s.scan_byte, s.reset.bol?
show { s.peek(-1) }
show { s.scan(1) }
p s.scan(/(?<a>x)/), s.named_captures, s.scan(/(?<a>x)?(?<b>t)/), s.named_captures, s.values_at(0, -1, :b, 7)
p s.unscan.pos, s.scan_full(/t/, false, false), s.search_full(/s/, true, true), s.dup.rest, s.skip_until(/z/)

%w[0x 0xg -0x1F +12 - 1_0 123456789012345678901234567890].each do |text|
  p([10, 16].map { |base| StringScanner.new(text).then { |t| [t.scan_integer(base: base), t.pos, t.matched] } })
end
show { s.scan_integer(base: 5) }

[false, true].each do |fixed|
  t = StringScanner.new("ab", fixed_anchor: fixed)
  t.pos = 1
  p [t.fixed_anchor?, t.check(/\Ab/), t.check(/^b/), t.check(/(?<=a)b/), t.check(/\Gb/)]
end

text = +"abc def"
s = StringScanner.new(text)
p s.scan(/a\Kb/), s.matched, s.skip(/\w+ /), (s << "g").check(/\w+/)
text.replace("x")
p s.matched, s.rest, s.scan(/./), s.eos?, s.bol?, s.pre_match, s.peek(3)
show { StringScanner.new("a\xFF").scan(/a/) }
show { StringScanner.allocate.pos }

# Patterns on both sides of what can be matched without the engine.
patterns = [/\s+/, /[a-z_]\w*/, /"[^"]*"/, /-?\d+|\./, /a*a/, /a?b|a/, /[^a]/, /.*b/, /a+?/, /a{0}b/, /\Ga|(b)/, /[\]a]+/]
["", "aab", "b_1 ", "-12.", "\"é\"é", "é", "]a"].each do |subject|
  p(patterns.map { |pattern| StringScanner.new(subject).then { [_1.scan(pattern), _1.size] } })
end
