# Reading, replacing and removing parts of strings, by character and by byte.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

["hello", "héllö", "h\xFFl\xE3\x81", "h\xFFllo".b, ""].each do |text|
  show { [0, 4, 5, -1, -5, -6, 1.9].map { |index| text[index] } }
  show { [[0, 2], [5, 1], [6, 0], [-2, 9], [1, -1], [0, 0]].map { |start, count| text[start, count] } }
  show { [1..2, 1...-1, 5.., 6.., ..1, -9..2, 3..1].map { |range| text[range] } }
  show { [text.byteslice(1), text.byteslice(1, 2), text.byteslice(-2..), text.byteslice(9), text.getbyte(-1), text.chr] }
  show { [text.length, text.bytesize, text.reverse, text.chars, text.bytes, text.sum, text.sum(8)] }
end
show { ["hello"["ell"], "hello"["x"], "hello"[/l+/], "hello"[/(h)(x)?/, 2], "hello"[/(?<v>[eo])/, :v], "hello"[/(h)(e)/, -1]] }
show { "hello"[nil] }
show { "hello"[/(?<v>e)/, "w"] }
[[1], [-1], [5], [6], [1, 3], [1, -1], [1..2], [7..8], ["ll"], ["x"], [/l+/], [/(h)(.)/, 2], [/(x)?h/, 1], [/h/, 1], [/x/]].each do |key|
  show { (+"héllo").tap { |text| text[*key] = "ßß" } }
  show { (+"héllo").then { |text| [text.slice!(*key), text] } }
end
show { [0, 2, -1, -3].map { |index| (+"aé").insert(index, "-") } }
show { (+"a").insert(-3, "x") }
show { (+"abc").tap { |text| text.setbyte(-1, 0x141) } }
show { (+"abc").setbyte(3, 0) }
show { [(+"héllo").bytesplice(1, 2, "e"), (+"abc").bytesplice(1..1, "xyz", 1..), (+"abc").bytesplice(3, 0, "xyz", 0, 1)] }
show { (+"héllo").bytesplice(2, 1, "e") }
show { (+"é").append_as_bytes("\xFF".b, 0x141) }
show { "abc".freeze[0] = "x" }
