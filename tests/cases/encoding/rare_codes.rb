p %w[C6A1 C6FE C740 C8FE].map { |code| [code].pack("H*").encode("UTF-8", "Big5").ord.to_s(16) }
p "\uF6B1\uF848".encode("Big5").b, "·・—―".encode("GB2312").b, "・".encode("GB2312").encode("UTF-8")
letters = [*0x80..0xD7FF, *0xE000..0xFFFF, 0x10000, 0x10FFFF].pack("U*")
p letters.encode("GB18030").then { [it.bytesize, it.sum(32), it.encode("UTF-8") == letters] }
p "\uE78D\uFE10\u{1F600}".encode("GB18030").b, "a\x81\x30".dup.force_encoding("GB18030").encode("UTF-8", invalid: :replace)
