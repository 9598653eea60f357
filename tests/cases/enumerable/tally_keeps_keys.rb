# `tally` stores a String itself, where `Hash#[]=` stores a frozen copy.
word = +"a"
counts = [word, +"b", +"a"].tally
copies = {
  tally: counts, into: [word].tally({}), dup: counts.dup, select: counts.select { true }, rehash: counts.dup.rehash,
  transform_values: counts.transform_values(&:succ), slice: counts.slice("a"), merge: { 1 => 2 }.merge(counts).except(1)
}
copies.each { |name, hash| p [name, hash.keys.first.equal?(word), hash.keys.first.frozen?, hash["a"]] }

counts.each_key(&:upcase!)
p counts, word, counts["A"], counts.rehash["A"]

many = Array.new(40) { |number| (number % 13).to_s }.tally({ "0" => 100, 1 => 2 })
p many, many["12"], many.keys.count(&:frozen?)

marked = +"x"
def marked.mark = :kept
p [marked, "x"].tally.map { |key, count| [key.mark, count] }
