p "foo"[/(?~foo)/], "xfooy".scan(/(?~foo)/), "foo"[/\A(?~foo)o\z/], "ab"[/\A(?~ab)\z/], "aéb1c"[/(?~é[a-c]\d)/]
p "/* a */ b */"[%r{/\*(?~\*/)\*/}]

words = Array.new(20_000) { |n| "w#{n}x" }
p Regexp.union(words).match("see w19999x here")[0], ("ab" * 6000).match?(Regexp.new("[a]b" * 6000))

# These pause many times.
p(("a" * 2500 + "!b1") =~ /[ab]*\d/)
p(("a" * 29 + "!").match?(/^(a|aa)+\1$/))

p "a€$😀¿~".scan(/[[:punct:]]/), "a€$¿".scan(/[[:^punct:]]/), "a\u200Db c".scan(/[[:word:]]+/).size
