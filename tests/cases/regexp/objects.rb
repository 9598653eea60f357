# The methods of Regexp and MatchData, and the variables that a match sets.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [/a/mix, Regexp.new("a/b\x01"), Regexp.new("a", "im"), Regexp.new("a", true), Regexp.new(/a/x), %r{a/b}.source, Regexp.compile("é")] }
show { [/a/, /a/mix, /(?i:a)/, /(?i)a/, /(?:a)(?:b)/, /#{/a/i}b/].map(&:to_s) }
show { Regexp.new("a", "q") }
show { [Regexp.escape("a.b* c\n-"), Regexp.union, Regexp.union("a.", /b/i), Regexp.union(%w[a b]), Regexp.union(/a/), Regexp.try_convert("a")] }
show { [/a/ == Regexp.new("a"), /a/ == /a/i, /a/.hash == /a/.dup.hash, /a/.frozen?, /a/ === :a, /a/ === 1, /a/ =~ nil, /a/.match(nil)] }
show { [/(?<a>.)(?<b>.)(?<a>.)/.named_captures, /(?<b>.)(?<a>.)/.names, Regexp.new("a", timeout: 1.5).timeout, Regexp.timeout] }
show { Regexp.allocate.source }
match = /(?<first>.)(?<none>x)?(?<rest>l+)/.match("héllo")
show { match }
show { [match[0], match[-1], match[:first], match["none"], match[9], match[1, 2], match[2..], match.values_at(0, :rest, 1..2)] }
show { [match.to_a, match.captures, match.named_captures, match.named_captures(symbolize_names: true), match.names, match.size] }
show { [match.begin(0), match.end(:rest), match.offset(2), match.byteoffset(3), match.match(1), match.match_length(3)] }
show { [match.pre_match, match.post_match, match.to_s, match.string.frozen?, match.regexp, match == match.dup, match.deconstruct_keys(%i[first])] }
show { match.begin(4) }
show { match[:other] }
show { "abc" =~ /(b)(x)?/ && [$~, $`, $&, $', $1, $2, $+, Regexp.last_match(1)] }
show { "abc" =~ /x/ || [$~, $1, $&] } # rubocop:disable Lint/OutOfRangeRegexpRef
show { /(?<year>\d+)-(?<month>\d+)/ =~ "2024-05" && [year, month] }
show { Regexp.new('^(a*)*\1$', timeout: 0.05).match?("#{"a" * 60}x") }
