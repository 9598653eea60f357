[0, 1, 311, 312, 700].each do |draws|
  random = Random.new(42)
  draws.times { random.rand }
  copy = Marshal.load(Marshal.dump(random))
  p [copy == random, copy.seed, Array.new(400) { copy.rand } == Array.new(400) { random.rand }, copy.rand(1000)]
end
