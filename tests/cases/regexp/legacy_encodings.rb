def search(source, text, encoding, options = 0)
  Regexp.new(source.encode(encoding), options).match(text.encode(encoding))&.then { [_1.begin(0), _1[0].encode("UTF-8")] }
end

%w[Shift_JIS EUC-JP].each do |encoding|
  p search("\\p{Hiragana}+", "漢字ひらがなカナ", encoding), search("\\p{Katakana}+", "漢字ひらがなカナ", encoding)
  p search("\\p{Han}+", "かな漢字", encoding), search("ａβ", "ＡΒ", encoding, "i"), search("[α-γ]", "aΒ", encoding, "i")
  p search(".*\\\\", "ソ\\ソソ", encoding), search("\\\\", "ソ", encoding), search("(?<=ソ).", "表ソ能", encoding)
end
p search("é+", "cÉé", "ISO-8859-1", "i"), search("[[:upper:]]", "éÉ", "ISO-8859-1"), search("я", "Я", "KOI8-R", "i")
p search("b(.)", "a😀b😀", "UTF-16LE"), search("é", "aÉ", "UTF-32BE", "i")
