def show
  result = yield
  p result.is_a?(String) ? [result.b, result.encoding] : result
rescue EncodingError, ArgumentError => e
  p e
end

%w[UTF-16LE UTF-16BE UTF-16 UTF-32LE CESU-8].each { |name| show { "aé😀".encode(name).tap { p _1.encode("UTF-8") } } }
%w[Shift_JIS Windows-31J EUC-JP ISO-2022-JP GBK].each { |name| show { "a表あ".encode(name).tap { p _1.encode("UTF-8") } } }
%w[ISO-8859-1 ISO-8859-15 Windows-1252 IBM437 CP850].each { |name| show { "é€".encode(name) } }
%w[Shift_JIS Windows-31J EUC-JP].each { |name| show { "〜①".encode(name, undef: :replace) } }
show { "\x80\x81".encode("UTF-8", "ISO-8859-1") }
show { "\x80\x81".encode("UTF-8", "Windows-1252") }
show { "\xE0".encode("KOI8-R", "Windows-1251") }
show { "あ".encode("EUC-JP").encode("ISO-8859-1") }
show { "a".encode("nonesuch") }

["a\xE3\x81", "a\xE3\x81b", "a\xFFb"].each do |broken|
  show { broken.encode("UTF-16LE") }
  show { broken.encode("UTF-16LE", invalid: :replace) }
  show { broken.encode("UTF-8", invalid: :replace, replace: "_") }
end
show { "\x00\xD8a\x00".encode("UTF-8", "UTF-16LE") }
show { "<é'>".encode("US-ASCII", xml: :attr) }
show { "a\r\nb\rc\n".encode("UTF-16BE", universal_newline: true) }
show { "a\n".encode(newline: :crlf) }
show { "éü".encode("US-ASCII", fallback: { "é" => "e" }) }
show { "éü".encode("US-ASCII", fallback: ->(char) { "U#{char.ord}" }) }
show { "é".encode("US-ASCII", undef: :skip) }

begin
  "\xA4a".encode("ISO-8859-1", "EUC-JP")
rescue Encoding::InvalidByteSequenceError => e
  p e.error_bytes, e.readagain_bytes, e.incomplete_input?, e.source_encoding, e.destination_encoding_name
end

converter = Encoding::Converter.new("UTF-8", "ISO-2022-JP")
p converter, converter.convert("\xE3").b, converter.convert("\x81\x82").b, converter.finish.b
converter = Encoding::Converter.new("EUC-JP", "ISO-8859-1", crlf_newline: true)
source = "a\n\xA4d\xA4\xA2z".b
output = +""
p converter.convpath, converter.replacement
3.times do
  p converter.primitive_convert(source, output), converter.primitive_errinfo, source, output
  converter.insert_output("?")
end
