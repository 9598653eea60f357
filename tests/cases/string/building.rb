# Making, joining, repeating, padding and comparing strings.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [String.new, String.new.encoding, String.new("é", encoding: "binary"), String.new(capacity: 99), String.try_convert(1)] }
show { ["ab" * 3, "é" * 0, "" * 99, "a" + "é", (+"a") << "b" << 233 << 33, (+"ab").then { |text| text.concat(text, text) }] }
show { "a" * -1 }
show { "ab" * (2**62) }
show { "a" + 1 }
show { "é" + "\xFF".b }
show { (+"a") << -1 }
show { (+"a") << 0xD800 }
show { "a".b << 256 }
show { ("a".encode("us-ascii") << 200).encoding }
show { (+"c").prepend("a", "b") }
show { ["é".ljust(4, "aß"), "é".rjust(4, "aß"), "é".center(6, "aß"), "abc".center(2), "a".rjust(3)] }
show { "a".ljust(3, "") }
show { ["a" <=> "b", "b" <=> "a", "a" <=> "a", "a" <=> "ab", "a" <=> 1, "é" <=> "é".b, "é" == "é".b, "a".eql?("a".b)] }
show { ["aB".casecmp("Ab"), "a".casecmp("B"), "é".casecmp("É"), "é".casecmp?("É"), "ß".casecmp?("SS"), "a".casecmp(1)] }
show { ["a".hash == "a".b.hash, (-"a").frozen?, (+"a".freeze).frozen?, (+"abc").clear, (+"abc").replace("é")] }
show { [String(nil), String(:a), String(12), "12abc".to_i, "z".to_i(36), "0x1f".hex, "0b11".oct, "17".oct, "1.5e1x".to_f, "é".ord] }
show { "1".to_i(37) }
show { "".ord }
show { "\xFF".to_sym }
show { %w[Az zz a9 -9 1.9.9 - a-9 1--9 é a!!z Zz 099 <<a>> ***].map(&:succ) }
show { ["".succ, "\xFF".b.succ, "Zz\xFF".succ, "あん".succ] }
show { [%w[a e], %w[9 11], %w[08 11], %w[y ab], %w[Ay Bb], %w[b a], %w[25 5], %w[a aa]].map { |first, last| first.upto(last).to_a.last(5) } }
show { "a".upto("c", true).to_a }
show { [(-("a" * 3)).equal?(-"aaa"), (-"a").equal?(-"a".b), (-Class.new(String).new("a")).instance_of?(String)] }
