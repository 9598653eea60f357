# A long substring of multi-byte text ends where it should: counting, indexing and
# searching never see the characters that follow it in the string it was cut from.
page = "αβγδε" * 60 + "終" + "ωψ" * 60

[3, 12, 45, 150, 300].each do |count|
  part = page[0, count]
  facts = [part.length, part.bytesize, part[count], part[-1].ord, part.chars.size, part.index("終"), part.rindex("α")]
  puts "first #{count}: #{facts}"
end

inner = page[100, 201][100, 101][50, 50]
puts "slice of slices: #{inner.length} #{inner[0]} #{inner[-1]} #{inner.include?("終")} #{inner.match?(/ε\z/)}"

torn = page.byteslice(0, 401)
puts "torn tail: #{torn.length} #{torn.valid_encoding?} #{torn[-1].bytes} #{torn.scrub("?")[-2..]}"
torn = page.byteslice(1, 399)
puts "torn head: #{torn.length} #{torn.valid_encoding?} #{torn[0].bytes} #{torn.scrub("?")[0, 2]}"

digits = ("0" * 200 + "1234567")[0, 203]
puts "numbers stop at the end: #{digits.to_i} #{digits.to_f} #{Integer(digits, 10)}"

mixed = "plain " * 50 + "é"
puts "ASCII part of mixed text: #{mixed.ascii_only?} #{mixed[0, 300].ascii_only?} #{mixed[1, 300].ascii_only?}"
puts "source unharmed: #{page.length} #{page.valid_encoding?}"

# gc-stress: 1
