# A seed gives the same numbers as in Ruby.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [0, 42, 2**40, -7].map { Random.new(it).rand } }
show { Random.new(1).then { [it.rand(10), it.rand(2**40), it.rand(2**70), it.rand(1.5), it.rand(3..9), it.rand(1.0..2.0), it.bytes(5)] } }
show { [(1..8).to_a.shuffle(random: Random.new(3)), (1..8).to_a.sample(random: Random.new(3))] }
show { [2, 3, 7, 15].map { (1..40).to_a.sample(it, random: Random.new(5)) } }
show { srand(9).then { [rand(100), rand, rand(1...4), rand(1...1), srand] } }
show { Random.new(1).rand(0) }
