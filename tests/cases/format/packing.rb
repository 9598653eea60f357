# Array#pack and String#unpack.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

%w[C* c2 n* v* N* V* s>* l<* q* Q>* U* w*].each do |template|
  show { [1, 300, 70_000].pack(template).then { |bytes| [bytes, bytes.encoding, bytes.unpack(template)] } }
end
show { [[-1, 2**64 + 5].pack("qQ").unpack("Qq"), [1.5, -2].pack("gE").unpack("gE"), "\x01".unpack("C3"), "abc".unpack1("n", offset: 1)] }
%w[a a5 A5 Z5 Z* a* B* b3 B12 H* h3 H8 m m0 m3 u M].each do |template|
  show { ["1a0 é\n"].pack(template).then { |bytes| [bytes, bytes.encoding, bytes.unpack(template)] } }
end
show { [[1, 2].pack("C x2 C X @5 # note"), "abcd".unpack("x a X2 a @3 a"), [65].pack("C", buffer: +"x"), "a\0b \0".unpack("Z*A*")] }
show { [1].pack("y") }
show { [].pack("C") }
show { [1].pack("C_") }
show { [1].pack("a") }
show { ["1"].pack("f") }
show { "a".unpack("@3") }
show { "\xFF".unpack("U") }
show { "YQ=".unpack("m0") }
