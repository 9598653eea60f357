# Case, character selectors, quoting and encodings.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

["hello World", "ßtraße ǆ İı", "\xE9a".b].each do |text|
  show { [text.upcase, text.downcase, text.capitalize, text.swapcase, text.upcase(:ascii), text.downcase(:fold)] }
end
show { ["iI".upcase(:turkic), "iI".downcase(:turkic), "ǆa".capitalize, (+"A").upcase!, (+"a").upcase!] }
show { "\xFF".upcase }
show { "a".upcase(:fold) }
show { [%w[el ip], %w[a-y b-z], %w[^l *], ["lo", ""], %w[hel x], %w[é e], %w[l ß], %w[ll ab], ["a\\-z-", "123"]].map { |from, to| "héllo-z".tr(from, to) } }
show { ["aabbcc".tr_s("ab", "x"), "aabb".tr_s("a-b", "b-c"), (+"a").tr!("b", "c")] }
show { "a".tr("z-a", "x") }
show { ["héllo".count("l"), "héllo".count("a-zé", "^l"), "a^-".count("^"), "héllo".delete("lé"), "aaéébb".squeeze, "aabb".squeeze("a")] }
show { "a".count }
show { ["a\"\\\n\e\0\x7F\#{ \#$ # é\u0080\u2028\u{10FFFF}\xFF\xE3\x81", "\0é".b].flat_map { |text| [text.inspect, text.dump] } }
show { ["é\n\u{1F600}\#{".dump.undump, '"\x41\u{61 62}"'.undump] }
show { '"a'.undump }
show { ["a\xFFb\xE3\x81".scrub, "a\xFF".scrub("?"), "a\xE3\x81b".scrub { |bytes| bytes.unpack1("H*") }, "\xFF".valid_encoding?, "é".ascii_only?] }
show { ["é".encode("us-ascii", undef: :replace), "\xFF".encode("utf-8", invalid: :replace), "<é\"".encode("us-ascii", xml: :attr)] }
show { ["é".encode("us-ascii", fallback: { "é" => "e" }), "a\r\nb\r".encode(universal_newline: true), "a\n".encode(newline: :crlf)] }
show { "é".encode("us-ascii") }
show { "\xFF".b.encode("utf-8") }
show { "\xE3a".encode("us-ascii") }
show { (+"a").force_encoding("nonsense") }
show { [Encoding::BINARY, Encoding.find("ascii"), Encoding::US_ASCII.names, __ENCODING__, Encoding.compatible?("a", "\xFF".b), Encoding.compatible?("é", "\xFF".b)] }
show { ["e\u0301".unicode_normalize.codepoints, "é".unicode_normalize(:nfd).codepoints, "ﬁ".unicode_normalize(:nfkc), "é".unicode_normalized?] }
show { ["a\\l".delete("\\l"), "a\\l".delete("\\"), "a\\l".tr("\\\\l", "12"), "".tr("z-a", "x")] }
