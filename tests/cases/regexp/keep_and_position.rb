# `\K` moves the start of a match, which `index` gives. `=~` and `~` give where the pattern began to match.
[/a\Kb/, /a\K/, /(x)?a\Kb/, /(?<=\Ka)b/].each do |pattern|
  $_ = text = "é-ab-ab"
  p [text =~ pattern, pattern =~ text, text.to_sym =~ pattern, ~pattern, text.index(pattern), $~.begin(0)]
end

p "é-ab".encode("UTF-16LE") =~ Regexp.new('a\Kb'.encode("UTF-16LE"))
p "#{"ac" * 50_000}ab" =~ /(?:a|x)\K[bd]/
p(/a?\Kb/.then { |pattern| pattern.match("ab") == pattern.match("ab", 1) })
