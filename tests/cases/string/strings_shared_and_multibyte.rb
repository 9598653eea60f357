# A substring, copy or hash key never changes with its source, nor the source with it,
# at any length and with multi-byte characters straddling any byte offset.
def text(n) = Array.new(n) { |i| (97 + i % 26).chr }.join
def wrong_at(range) = range.reject { |n| yield n }

EDITS = {
  "setbyte" => ->(s) { s.setbyte(s.bytesize / 2, 42) },
  "upcase!" => :upcase!.to_proc,
  "reverse!" => :reverse!.to_proc,
  "tr!" => ->(s) { s.tr!("a-z", "*") },
  "chop! and append" => ->(s) { s.chop!; s << "##" },
  "clear" => :clear.to_proc
}

EDITS.each do |label, edit|
  wrong = wrong_at((4..700).step(3)) do |n|
    plain = text(n)
    source = plain.chars.join
    parts = [source[0, n - 2], source[2..], source[1..-2], source.dup]
    edit.call(source)
    kept = parts == [plain.chop.chop, plain.delete_prefix("ab"), plain.chop.delete_prefix("a"), plain]
    other = plain.chars.join
    [other[0, n - 2], other[2..], other.dup].each(&edit)
    kept && other == plain
  end
  puts "#{label}: wrong at #{wrong}"
end

tails = (0..700).map { |n| ("-" * 50 + "x" * n)[50..] }
GC.compact
puts "source collected: wrong at #{wrong_at(0..700) { |n| tails[n] == "x" * n }}"

["é", "€", "😀"].each do |char|
  wrong = wrong_at(0..700) do |n|
    s = "a" * n
    ascii = s.ascii_only?
    s << char
    cut = s.byteslice(0, n + 1)
    whole = [ascii, s.ascii_only?, s.length, s[n], cut.valid_encoding?] == [true, false, n + 1, char, false]
    cut << s.byteslice(n + 1..)
    s.chop!
    whole && cut.valid_encoding? && cut.length == n + 1 && s.ascii_only?
  end
  puts "#{char.bytesize}-byte character: wrong at #{wrong}"
end

key = +""
table = {}
701.times { |n| table[key] = n; key << "k" }
GC.compact
puts "keys frozen: #{table.keys.all?(&:frozen?)}, source frozen: #{key.frozen?}"
puts "keys: wrong at #{wrong_at(0..700) { |n| table["k" * n] == n }}"

# gc-stress: 97
# switches: all
