# The last digit of `fdiv`, of `Rational#to_f`, and of rounding to many places.
require "digest"

random = Random.new(7)
length = -> { [random.rand(1..130), random.rand(50..66), random.rand(900..1100)].sample(random:) }
pairs = Array.new(3000) { [random.rand(1..2**length.call), random.rand(1..2**length.call)] }
pairs = pairs.map { |above, below| [random.rand(3) == 0 ? -above : above, random.rand(4) == 0 ? -below : below] }
puts Digest::MD5.hexdigest(pairs.map { |above, below| above.fdiv(below) }.inspect)
puts Digest::MD5.hexdigest(pairs.map { |above, below| Rational(above, below).to_f }.inspect)
p 794052623351324655313.fdiv(7755686), (2**70).fdiv(0), 0.fdiv(-2**70), 1.fdiv(10**400), (10**400).fdiv(-3)

floats = Array.new(2000) { [(random.rand - 0.5) * 10.0**random.rand(-25..2), random.rand(15..40)] }
%i[round floor ceil].each do |way|
  puts Digest::MD5.hexdigest(floats.map { |float, places| float.public_send(way, places) }.inspect)
end
p 3.8079258371620806.round(16), -3.4e-18.round(15), -3.4e-18.ceil(15), 2.5e-320.round(321)
