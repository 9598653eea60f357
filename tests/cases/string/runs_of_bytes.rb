# Methods that take ASCII or valid text a run at a time, on short texts and on long ones.
def brief(value) = value.is_a?(String) ? [value[0, 30], value.bytesize, value.sum, value.encoding] : value

["hello  world", "héllo  wörld", "h\xE9llo  w".b, "h\xE9llo  w".dup.force_encoding("ISO-8859-1")].each do |word|
  [word, word * 7000].each do |text|
    results = [
      text.tr("a-y", "b-z"), text.tr("^l", "*"), text.tr("lo", "_"), text.tr("l", ""), text.dup.tr!("x", "y"),
      text.count("a-z", "^l"), text.count("^l"), text.delete("l-o"), text.delete("^l"), text.dup.delete!("x"),
      text.squeeze, text.squeeze(" "), text.swapcase, text.capitalize, text.dump, text.codepoints.sum
    ]
    p results.map { brief(_1) }
  end
end

["é€a" * 300, "a😀b" * 300].each do |text|
  p %w[UTF-16LE UTF-16BE].map { [brief(text.encode(_1).b), text.encode(_1).encode("UTF-8") == text] }
  p brief(text.encode("ISO-8859-1", undef: :replace).encode("UTF-8")), brief("#{text}\xE2\x82#{text}\xFF".scrub)
end
p "a\xED\xA0\x80b".encode("UTF-16LE", invalid: :replace), ("\xFF".codepoints rescue $!)

bytes = Random.new(1).bytes(40_000)
p [0, 1, 2, 9216, 40_000].map { |size| %w[m m0].map { [bytes[0, size]].pack(_1).unpack1(_1) == bytes[0, size] } }
p ["QQ", "QQ=", "QR==", "Q", "Q=Q=Q", "QU\nJD*RA==QUJD", "=QUJD"].map { [_1.unpack1("m"), (_1.unpack1("m0") rescue :bad)] }
p(("#{[bytes[0, 9215]].pack("m0")}QUJD".unpack1("m0") rescue :bad))
p ["#{"word " * 20}\né=\t\n"].pack("M"), ["abcdefgh"].pack("M3"), "a=3Db=\nc=zd".unpack("M"), ["ab"].pack("u")
