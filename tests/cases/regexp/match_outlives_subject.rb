# A MatchData describes the text as it was when matched, whatever later
# happens to that string, and its pieces are independent strings.
EDITS = {
  "overwritten in place" => ->(s) { s.tr!("a-z0-9", "#") },
  "grown" => ->(s) { s.prepend("x" * 2000) },
  "cleared" => :clear.to_proc,
  "replaced" => ->(s) { s.replace("ünrelated") }
}

EDITS.each do |label, edit|
  facts = [0, 10, 100, 700].map do |padding|
    line = "." * padding + "port=8080;rest"
    match = line.match(/(?<key>[a-z]+)=(?<value>\d+)/)
    edit.call(line)
    GC.compact
    [match[:key], $2, match.post_match, match.pre_match.size - padding, match.begin(2) - padding, match.string.frozen?]
  end
  puts "#{label}: #{facts.uniq}"
end

buffer = +""
matches = %w[one=1 two=22 three=333].map { |entry| buffer.replace(entry * 40).match(/(\w+?)=(\d+)/) }
puts "reused buffer: #{matches.map(&:captures)}"

line = "word " * 100
match = line.match(/ /)
match.post_match.upcase!
match[0] << "!"
puts "pieces changed: #{match.post_match[0, 9].inspect} #{match[0].inspect} #{line[0, 9].inspect} #{line.frozen?}"

input = +"12 apples"
input.slice!(0, $&.size) if input =~ /\A\d+ /
puts "consumed prefix: #{$&.inspect} #{$'.inspect} #{input.inspect}"

# gc-stress: 1
