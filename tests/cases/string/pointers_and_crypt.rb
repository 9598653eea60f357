# `p` and `P` in pack, and String#crypt.
packed = ["text", nil, "é"].pack("p2P")
GC.compact
p packed.size, packed.unpack("p*"), packed.dup.unpack("x16P1"), packed.unpack("P9"), "secret".crypt("ab")

[
  -> { ["ab"].pack("P3") }, -> { [1].pack("p") }, -> { "12345678".unpack("p") },
  -> { packed.setbyte(0, packed.getbyte(0) ^ 1) && packed.unpack("p") }, -> { "a".crypt("a") }, -> { "a\0".crypt("ab") }
].each do |misuse|
  misuse.call
rescue ArgumentError, TypeError => e
  p e
end
