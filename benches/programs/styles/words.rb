# Measures a text-munging script: `scan`, `gsub`, `tr`, `tally`, `group_by`, `sort_by` and formatted columns.

SYLLABLES = %w[an be ca de él fo gu hi ïs jo ka lu mo né or pa qu ri st th].freeze

random = Random.new(3)
vocabulary = Array.new(3000) { SYLLABLES.sample(1 + random.rand(3), random:).join }
text = Array.new((4000 * Float(ARGV[0] || 1)).ceil) do
  words = Array.new(5 + random.rand(20)) { vocabulary[(random.rand**3 * vocabulary.size).floor] }
  "#{words.join(" ").capitalize}#{%w[. ? !].sample(random:)}"
end.each_slice(5).map { it.join("  ") }.join("\n\n")

def wrap(paragraph, width) = paragraph.gsub(/(.{1,#{width}})(?: +|\z)/, "\\1\n")
def slug(line) = line.downcase.tr("éï", "ei").gsub(/[^a-z]+/, "-").delete_suffix("-")

words = text.downcase.scan(/[[:alpha:]]+/)
counts = words.tally
counts.sort_by { |word, count| [-count, word] }.first(3).each { |word, count| puts "#{word.ljust(8, ".")} #{count.to_s.rjust(6)}" }
pairs = words.each_cons(2).with_object(Hash.new(0)) { |pair, seen| seen[pair.join(" ")] += 1 }
puts "%d pairs, %.2f%% of them once" % [pairs.size, 100.0 * pairs.count { |_, count| count == 1 } / pairs.size]
puts words.group_by { it.chars.sort.join }.values.map { it.uniq.size }.max

lines = text.split(/\n{2,}/).flat_map { wrap(it.squeeze(" "), 60).lines(chomp: true) }
titles = lines.map { |line| line.gsub(/\b[[:lower:]]/) { $&.upcase }.center(64) }
puts titles.sum(&:length), lines.map { slug(it) }.uniq.size
puts lines.chunk_while { |above, _| !above.end_with?(".", "?", "!") }.count
