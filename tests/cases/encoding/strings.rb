def show
  p yield
rescue StandardError => e
  p e
end

# The second byte of 表 and of ソ is a backslash in Shift_JIS.
%w[Shift_JIS EUC-JP UTF-16LE UTF-32BE].each do |name|
  text, slash, kana = [" 表a\\ソ\r\n", "\\", "ソ"].map { _1.encode(name) }
  p text, text.size, text[1], text[-3..], text.reverse, text.codepoints, text.ascii_only?, text.dump.undump == text
  p text.index(slash), text.partition(slash), text.count(slash), text.tr(kana, slash), text.split
  p text.strip, text.chomp, text.chop, text.upcase, (text * 2).lines, text.to_sym, text.to_sym.encoding, kana.succ
  p text.index(Regexp.new(Regexp.escape(slash))), text.scan(Regexp.new("[ァ-ン]|a.".encode(name)))
  show { text.scan(/./).size }
  show { text + "x" }
  show { text + "é" }
  show { "#{text}".encoding }
  show { text.to_i }
  p text.byteslice(0, 3).valid_encoding?, text.byteslice(0, text.bytesize - 5).scrub, kana.ord.chr(name)
end

latin = "Éßa".encode("ISO-8859-1")
p latin.swapcase, latin.match?(/\A[[:alpha:]]+\z/), latin.match?(Regexp.new("é".encode("ISO-8859-1"), "i"))
p latin == latin.b, latin.to_sym == latin.b.to_sym, { latin => 1 }[latin.b], "a".encode("UTF-16LE") == "a\0"
p Encoding.compatible?(latin, "a"), Encoding.compatible?(latin, "é"), Encoding.compatible?("", "a".encode("UTF-16LE"))
p Encoding.list.size, Encoding.find("sjis"), Encoding::CP1252.names, Encoding::UTF_7, Encoding::UTF_16LE.ascii_compatible?
show { /é/.match?(latin) }
p(/\xA4\xA2/e.encoding, /a#{1}/s.encoding, /\xA4\xA2/e.match?("あ".encode("EUC-JP")))

source = %(# coding: iso-8859-1\n[__ENCODING__, *["\xE9", "a\#{1}", "\#{"a"}", :\xE9, /\xE9/, "\\u00e9"].map(&:encoding)]).b
p eval(source), eval('"#{1}".encoding'.encode("EUC-JP")) # rubocop:disable Lint/InterpolationCheck

# A long string keeps its place through edits and copies.
long = "é" * 2000
0.step(1999, 2) { |index| long[index] = "a" }
p long.size, long[1000, 3], long.match(/aé/, 1501).begin(0), long[900..].size
1.step(1999, 2) { |index| long[index] = "b" }
p long.ascii_only?
