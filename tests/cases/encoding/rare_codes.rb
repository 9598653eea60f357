p %w[C6A1 C6FE C740 C8FE].map { |code| [code].pack("H*").encode("UTF-8", "Big5").ord.to_s(16) }
p "\uF6B1\uF848".encode("Big5").b, "·・—―".encode("GB2312").b, "・".encode("GB2312").encode("UTF-8")
