# `replace` shares a long string's bytes, and the owner of shared bytes appends in place. Neither may show.
# gc-stress: 1
text = "é" + "x" * 2000
other = +"short"
other.replace(text)
made = String.new(text)
text[1] = "a"
other << "!"
made.upcase!
p [text, other, made].map { [it.size, it[0, 3], it[-1]] }

owner = "y" * 3000
owner << "z"
views = Array.new(40) do |round|
  view = round.even? ? owner.dup : owner.match(/z/).string
  owner << round.to_s
  owner.chop! if round % 7 == 0
  view
end
p views.map(&:size), views.last[3000..], owner[3000..]
view = owner.dup
view << "view"
owner << "owner"
p view[-8..], owner[-8..]
owner.replace(owner[1000..].b)
p owner.size, owner.encoding
