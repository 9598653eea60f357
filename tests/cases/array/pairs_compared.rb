# Which pairs are compared shows in a block's calls, and in the message of a failure.
(2..9).each do |size|
  pairs = []
  (1..size).to_a.shuffle(random: Random.new(size)).sort { |left, right| (pairs << [left, right]) && left <=> right }
  p pairs
end

[[3, nil], [3, 4, "a", 5], [:a, nil, :b]].product(%i[max min minmax sort]) do |items, name|
  items.public_send(name)
rescue ArgumentError => e
  puts e.message
end

growing = [1, 2, 3]
p(growing.sort_by! { |item| (growing << 9 if growing.size < 5) && nil || -item })
