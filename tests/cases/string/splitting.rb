# Cutting strings into fields, lines and characters, and trimming them.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

[nil, " ", ",", ", ", "", /,/, /\s*/, /(,)|(b)/, //, /(?=b)/].each do |separator|
  show { [0, -1, 1, 2, 4].map { |limit| " a, b,,é ,, ".split(separator, limit) } }
end
show { ["".split(",", -1), "".split(",", 1), ",".split(","), " ".split(" ", -1), "a\0b".split, [].tap { |all| "a b".split { all << it } }] }
show { "\xFF".split(",") }
show { "a".split(1) }
text = "a\r\nb\n\n\n\nc-d"
show { [text.lines, text.lines(chomp: true), text.lines("-"), text.lines("-", chomp: true), text.lines(nil), "".lines] }
show { [text.lines(""), text.lines("", chomp: true), text.each_line.to_a.size] }
show { ["aé".each_char.to_a, "aé".each_byte.to_a, "aé".codepoints, "aé".each_codepoint.size, "e\u0301🇯🇵\r\n\xFF".grapheme_clusters] }
show { "\xFF".codepoints }
show { ["\0 \ta b\n\v\0".strip, " a ".lstrip, " a ".rstrip, (+"a").strip!, (+" a ").strip!, "abcba".strip("a-b"), "éaé".rstrip("é")] }
show { "a\xFF ".rstrip }
show { ["a\r\n", "a\n\n", "a\r", "a\n\r", "é", ""].map { |line| [line.chomp, line.chomp(""), line.chomp("é"), line.chomp(nil), line.chop] } }
show { ["aé".delete_prefix("a"), "aé".delete_suffix("é"), "é".delete_prefix("\xC3"), (+"a").delete_suffix!("b"), (+"").chop!] }
show { "a".freeze.strip! }

# Lines are found a few at a time, in the text as it was.
[0, 63, 64, 65, 200].each do |count|
  text, seen = (1..count).map { "#{it};" }.join, []
  text.each_line(";", chomp: true) { |line| seen << line.to_i; text.clear }
  p [seen.size, seen.sum]
end
p ("a\n\n\n" * 130).each_line("").count, ("é\n" * 9000).each_line.first(2), "".each_line(nil).to_a
p ("z" * 5000).succ.then { [it.size, it.squeeze] } # rubocop:disable Lint/ParenthesesAsGroupedExpression
buffer = "ab".b
p [1].pack("C", buffer:), [2].pack("XC", buffer:), [3].pack("@1C", buffer:)
