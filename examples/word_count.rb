# Strings, regular expressions and Enumerable. Counts the words of the file that is named, or of a sample.
SAMPLE = <<~TEXT
  A small object is a cheap object, and a cheap object
  is one that the collector never has to think about.
TEXT

text = ARGV.empty? ? SAMPLE : File.read(ARGV.first)
counts = text.downcase.scan(/[a-z']+/).tally
counts.min_by(5) { |word, count| [-count, word] }.each.with_index(1) do |(word, count), rank|
  puts "#{rank}. #{word.ljust(10)} #{"*" * count}"
end
