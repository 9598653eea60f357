# Permutations come in order, and seeded shuffles and samples draw as Ruby does.
p (0..4).map { [1, 2, 3].permutation(_1).to_a }, [].permutation.to_a, [1].permutation(-1).to_a
p %i[a b c d e].permutation(3).to_a.hash == %i[a b c d e].repeated_permutation(3).select { _1.uniq == _1 }.hash
p (1..30).to_a.permutation(2).count, [1, 2, 3, 4].combination(2).map(&:sum), [1, 2].repeated_combination(2).to_a
list = [1, 2, 3]
p list.permutation { list.clear }

[0, 1, 2, 9, 5000].each do |size|
  random = Random.new(size)
  numbers = (1..size).to_a
  p numbers.shuffle(random: random).first(9), [2, 3, 10, 11, 40].map { numbers.sample(_1, random: random).last(5) }
  p random.rand(1 << 40), random.rand(1 << 32), random.rand(1)
end
# gc-stress: 50
