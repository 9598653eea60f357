# Finding and replacing substrings and patterns.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

text = "héllo wörld"
show { [text.index("l"), text.index("l", 4), text.index("l", -2), text.index("", 11), text.index("", 12), text.index(/ö/)] }
show { [text.rindex("l"), text.rindex("l", 8), text.rindex(""), text.rindex(/l+/), text.rindex(/h/, 0), text.rindex("h", -12), text.rindex(//)] }
show { [text.byteindex("l"), text.byterindex("l"), text.byteindex(/w/, 3), text.include?("ö"), "é".include?("\xC3")] }
show { text.byteindex("l", 2) }
show { text.index(1) }
show { [text.start_with?("x", "hé"), text.start_with?(/h./), text.start_with?(/é/), "é".start_with?("\xC3"), text.end_with?("ld"), "é".end_with?("\xA9")] }
show { [text.partition("l"), text.rpartition("l"), text.partition(/x/), text.rpartition("x"), text.partition(/\s/)] }
show { text.partition(1) }
show { [text =~ /w/, text.match("l+")[0], text.match?(/h/, 1), text.match(/l/, 5).begin(0), text.match(/w./) { |match| match[0] }] }
show { text =~ "a" }
show { [text.sub("l", "L"), text.gsub("l", "L"), text.gsub("", "-"), text.gsub(/x*/, "-"), text.gsub(/\b/, "|"), "".gsub(//, "x")] }
show { text.gsub(/(l)(o)?/, '<\2\1\0\&\\\\\q\3>') }
show { [text.sub(/ /, '[\`|\\\']'), text.gsub(/(?<v>[éö])/, '\k<v>\k<v>'), text.sub("l", "\\"), text.sub(/(l)(x)?/, '\+\+')] }
show { text.sub(/l/, '\k<v>') }
show { [text.gsub(/[lo]/, "l" => 1), text.gsub(/(.)l/) { "#{$1.upcase}#{$~.begin(0)}" }, text.gsub("l") { $`.size }] }
show { [text.dup.sub!("x", "y"), text.dup.gsub!("l", ""), text.gsub(/l/).to_a, text.gsub("l").with_index { |_, index| index }] }
show { text.sub("l") }
show { text.dup.then { |copy| copy.gsub(/l/) { copy << "x" } } }
show { ["\xFFa".gsub("a", "b"), "a-".gsub("-", "\xFF".b).encoding] }
show { "\xFFa".gsub(/a/, "b") }
show { [text.scan(/l+/), text.scan(/(.)(l)/), text.scan("l"), "ab".scan(//), [].tap { |all| text.scan(/\w+/) { all << $~.offset(0) } }] }
show { text.gsub("l", "x").then { [$~[0], $~.begin(0), $~.regexp] } }
show { ["blablabla".rindex(/.{4}/, 6), "blablabla".rindex(/blab/, 2), "éaéa".rindex(/.a/, 2), "abab".rindex(/\Gb/, 2)] }
show { "ab".sub(/(?<first>a)/, '<\1\k<first>>') }
