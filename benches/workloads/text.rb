# String, Symbol, Regexp and Encoding.
prose = ->(size) { Array.new(size) { |i| %w[The quick brown fox jumps over 12 dogs][i % 8] + (i % 10 == 9 ? "\n" : " ") }.join }
accented = ->(size) { prose[size].tr("eo", "éö") }

shared = {
  "upcase" => ->(s) { s.upcase },
  "swapcase" => ->(s) { s.swapcase },
  "casecmp?" => ->(s) { s.casecmp?(s) },
  "reverse" => ->(s) { s.reverse },
  "tr" => ->(s) { s.tr("a-y", "b-z") },
  "count" => ->(s) { s.count("aeiou") },
  "delete" => ->(s) { s.delete("aeiou") },
  "squeeze" => ->(s) { s.squeeze },
  "chars" => ->(s) { s.chars },
  "each_char" => ->(s) { s.each_char { it } },
  "codepoints" => ->(s) { s.codepoints },
  "lines" => ->(s) { s.lines(chomp: true) },
  "split" => ->(s) { s.split },
  "split at a pattern" => ->(s) { s.split(/\s+/) },
  "scan" => ->(s) { s.scan(/\w+/) },
  "gsub of text" => ->(s) { s.gsub("quick", "slow") },
  "gsub with a block" => ->(s) { s.gsub(/[A-Z]\w+/) { it.downcase } },
  "gsub with groups" => ->(s) { s.gsub(/(\d)(\d)/, '\2\1') },
  "gsub with a hash" => ->(s) { s.gsub(/[qx]/, "q" => "k", "x" => "ks") },
  "index" => ->(s) { s.index("quack") },
  "rindex" => ->(s) { s.rindex("quack") },
  "match?" => ->(s) { s.match?(/\d{3}|cat/) },
  "inspect" => ->(s) { s.inspect },
  "dump" => ->(s) { s.dump },
  "encode" => ->(s) { s.encode("UTF-16LE").encode("UTF-8") },
  "valid_encoding? and size" => ->(s) { s.b.force_encoding("UTF-8").then { it.valid_encoding? && it.size } },
  "scrub" => ->(s) { "#{s}\xff".scrub },
  "unicode_normalize" => ->(s) { s.unicode_normalize(:nfd) },
  "grapheme_clusters" => ->(s) { s.grapheme_clusters }
}
on "ASCII", prose, shared
on "UTF-8", accented, shared

on "Bytes", prose,
   "bytes" => ->(s) { s.bytes },
   "each_byte" => ->(s) { s.each_byte { it } },
   "sum" => ->(s) { s.sum },
   "hash" => ->(s) { s.hash.class },
   "*" => ->(s) { s * 3 },
   "center" => ->(s) { s.center(s.size * 2, "-") },
   "Base64" => ->(s) { [s].pack("m").unpack1("m") },
   "hex" => ->(s) { [s.unpack1("H*")].pack("H*") },
   "bits" => ->(s) { [s.unpack1("B*")].pack("B*") },
   "C*" => ->(s) { s.unpack("C*").pack("C*") },
   "quoted-printable" => ->(s) { [s].pack("M").unpack1("M") },
   "slice! from the front" => ->(s) { s.dup.then { |rest| rest.slice!(0, 5) until rest.empty? } },
   "append after a match" => ->(s) { s.each_line.with_object(+"") { |line, all| (all << line) =~ /\AThe/ } }

line = "  2024-03-01 GET /items/42?page=3 200  "
each_call "String",
          "interpolation" => ->(i) { "#{i}: #{line} #{i / 2.0}" },
          "format" => ->(i) { format("%05d %-8s %.2f %x", i, "abc", i / 7.0, i) },
          "format by name" => ->(i) { format("%<a>d and %{b}", a: i, b: "text") },
          "strip and chomp" => ->(_) { line.strip.chomp("0").chop },
          "start_with?" => ->(_) { line.start_with?("  2") && line.end_with?("x", "  ") },
          "delete_prefix" => ->(_) { line.delete_prefix("  ").delete_suffix("  ") },
          "partition" => ->(_) { line.partition("?") + line.rpartition("/") },
          "sub" => ->(_) { line.sub(/\d+/, "N") },
          "named captures" => ->(_) { line.match(/(?<verb>[A-Z]+) (?<path>\S+)/).then { [it[:verb], it.named_captures] } },
          "[] by a pattern" => ->(_) { line[/page=(\d+)/, 1] },
          "ljust" => ->(i) { i.to_s.ljust(8).rjust(12, "0") },
          "capitalize" => ->(_) { "hello world".capitalize },
          "tr of a word" => ->(_) { "content-type".tr("-", "_") },
          "succ" => ->(i) { "az#{i}".succ },
          "insert and prepend" => ->(_) { (+"abcdef").insert(3, "-").prepend(">") },
          "to_sym and to_s" => ->(i) { "key#{i % 50}".to_sym.to_s },
          "-@" => ->(i) { -"key#{i % 50}" },
          "ord and chr" => ->(i) { (i % 128).chr.ord },
          "between? and <=>" => ->(_) { "m".between?("a", "z") && ("a" <=> line) },
          "force_encoding" => ->(_) { line.dup.force_encoding("BINARY").encode("UTF-8") },
          "pack of a record" => ->(i) { [i, i, "ab"].pack("nNa4").unpack("nNa4") },
          "Regexp.new" => ->(i) { Regexp.new("a#{i}b+").match?("ab") },
          "Regexp.escape and union" => ->(_) { Regexp.union("a.b", Regexp.escape(line)).source },
          "case with patterns" => ->(_) { case line when /\A#/ then 1 when /POST/ then 2 when /GET/ then 3 end }

each_call "Symbol",
          "<=> and size" => ->(_) { (:alpha <=> :beta) + :alpha.size },
          "start_with? and []" => ->(_) { :name=.end_with?("=") && :name=[0..-2] },
          "inspect" => ->(_) { :name.inspect + :"two words".inspect }

each_call "MatchData",
          "pre_match and offset" => ->(_) { line.match(/(\d+)\?/).then { [it.pre_match, it.offset(1), it.captures] } },
          "$1" => ->(_) { line =~ /(\w+) (\S+)/ && [$1, $2] }
