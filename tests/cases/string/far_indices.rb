# Indices that jump about a long text, and the sizes of what is left as it is cut from both ends.
random = Random.new(1)
chars = Array.new(3000) { %w[a é € 😀].sample(random:) }
text = chars.join
p(Array.new(2000) { random.rand(-3100..3100) }.count { text[it] != chars[it] })
p text[3000, 1], text[3001, 1], text[9000]

wrong = 0
until text.size < 20
  cut = random.rand(1..9)..-random.rand(1..9)
  text = text[cut]
  chars = chars[cut]
  wrong += 1 unless [text.size, text[-70], text[70]] == [chars.size, chars[-70], chars[70]]
end
p wrong
