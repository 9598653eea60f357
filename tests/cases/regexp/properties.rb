# How many characters of a sample each property has, and where.
sample = [*0..0x24FF, *0x2E00..0x33FF, *0xA600..0xABFF, *0xFB00..0xFFFF, *0x1F000..0x1FAFF, 0xE0001, 0x10FFFF].pack("U*")
names = %w[
  Alnum Alpha ASCII Blank Cntrl Digit Graph Lower Print Punct Space Upper Word XDigit XPosixPunct Any Assigned L Lu Ll Lt
  LC M N Nd P S Z C Cn Greek Han Hiragana Latin Common Emoji Emoji_Presentation Extended_Pictographic In_Basic_Latin
  InCyrillic Age=1.1 Age=6.0 Age=15.1 Age=17.0 White_Space ID_Start
]
posix = %w[alnum alpha blank cntrl digit graph lower print punct space upper word].map { "[[:#{_1}:]]" }
[*names.map { "\\p{#{_1}}" }, *posix, "(?u)\\w", "(?u)\\s", "(?u)\\d", "(?i)\\p{Lu}", "(?i)[^\\p{Ll}]", ".\\b"].each do |source|
  found = sample.scan(Regexp.new(source)).join
  puts "#{source} #{found.size} #{found.codepoints.sum}"
end
