# Ruby's dialect of regular expressions, and its errors.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [/\w/, /\b/, /[[:alpha:]]/, /(?a)[[:alpha:]]/, /(?u)\w/, /(?a)\b/, /\W/, /[\W]/, /[^\w]/, /\p{L}/, /\h/].map { |pattern| pattern.match?("é") } }
show { [/\d/.match?("٣"), /[[:digit:]]/.match?("٣"), /\s/.match?("\v"), /\s/.match?("\u00A0"), /\w/i.match?("\u212A"), /[\W]/i.match?("k")] }
show { ["a-."[/[\w.-]+/], "éè"[/\u{e9 e8}/], "é"[/\xC3\xA9/], "\x01\e"[/\cA\e/], "A\0"[/\101\0/], "ab"[/a(?#c\))b/], "y"[/\y/]] }
show { ["ab"[/a # \u (
  b/x], "a#"[/a[#]/x], "aB"[/a(?i)b/], "a\nb"[/a.b/m], "ab"[/a\Kb/], "(a(b))"[/(?<p>\((?:[^()]|\g<p>)*\))/], "aa"[/(a)\1/], "a\r\n"[/a\R/]] }
show { ["\xFF".b =~ /\xFF/n, "\xFFa".b =~ /a/, "é".b[/./], "É"[/é/i], "ab"[/(?<=a)b/], "a\n"[/a$/], "aab"[/a++b/], "ab"[/(?~b)/]] }
show { [/a/, /é/, /\u0041/, /\u00e9/, /\p{Alpha}/, /a/n, /a/u, /\xFF/n].map { |pattern| [pattern.encoding, pattern.options, pattern.fixed_encoding?] } }
show { "\xFF".b =~ /é/ }
show { "\xFF" =~ /a/ }
["(", ")", "[a", "*", "\\", "\\xFF", "\\x", "\\u12", "\\u{}", "\\u{110000}", "(?z)", "[b-a]", "\\1", "\xFF"].each do |source|
  show { Regexp.new(source) }
end
show { [",,a"[/(?:^|,)*a/], "ab"[/a^?b/], "a"[/(?=(a))?/, 1], "a b".scan(/\b?\p{^Space}/), "é"[/(?:\A|x)?(?<!y)*é/]] }
