# Where scaling by a power of ten is inexact, the last digit is Ruby's.
random = Random.new(7)
floats = [1.1, 0.07, 0.29, 42_466.525, 2.5e-05, 8_643_106.0, -93.91277894236258, -47.724764256917595]
floats += Array.new(12) { (random.rand(10**random.rand(1..15)) + 0.5) / 10**random.rand(0..15) }
floats.product([2, 5, 9, 14]) do |float, places|
  halves = %i[up even down].map { float.round(places, half: it) }
  p [float, places, *halves, float.floor(places), float.ceil(places), float.truncate(places)]
end

# A zero keeps its sign only if the number was near the last place.
p [-0.004, -0.0002, 0.3 - 0.1 - 0.2, -0.0].map { [it.round(2), it.ceil(2), it.floor(2), it.truncate(2)] }
