# Strings made from ASCII-only values have Ruby's encodings, and broken strings are cut as in Ruby.
p [[1].inspect, true.to_s, Object.new.to_s, "#{1}#{2}", :a.inspect, RuntimeError.new.message].map { _1.encoding.name }
p "#{'a'.encode('US-ASCII')}#{'b'.encode('US-ASCII')}".encoding, "ab\xe3\x81".chop
p(("é".sub("é", "a".encode("UTF-16LE")) rescue $!.class))

def encodings(*texts) = puts(texts.map(&:encoding).join(" "))

object = Object.new
encodings(*[["a"], [1, "a"], [1, "é"], [object], { a: 1 }, { "a" => 1 }, Struct.new(:a).new(1)].map(&:inspect))
ascii, binary, latin = "a".encode("US-ASCII"), "b".b, "l".encode("ISO-8859-1")
encodings(object.inspect, "a#{object}", "#{1}a", "#{nil}#{1.5}", "#{1}#{binary}", "#{1}#{"é"}", "#{latin}x", "#{ascii}#{latin}")
encodings(RuntimeError.new(ascii).message, RuntimeError.new(binary).message)
p ["ab\x81\x81", "\x81\x81", "é\x81", "ab\xf0\x9f\x98"].map(&:chop)
