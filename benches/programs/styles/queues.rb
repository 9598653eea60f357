# Measures a simulation in the generator style: fibers, external enumerators, lazy chains and Comparable events.

Event = Struct.new(:time, :order, :process) do
  include Comparable
  def <=>(other) = (time <=> other.time).nonzero? || order <=> other.order
end

class Simulation
  attr_reader :now

  def initialize
    @now = 0.0
    @events = []
    @order = (1..).each
  end

  def start(&) = schedule(Fiber.new(&), 0)
  def wait(delay) = schedule(Fiber.current, delay).then { Fiber.yield }

  def schedule(process, delay)
    event = Event.new(now + delay, @order.next, process)
    @events.insert(@events.bsearch_index { it > event } || -1, event)
  end

  def run
    while (event = @events.shift)
      @now = event.time
      event.process.resume
    end
  end
end

class Counter
  def initialize(simulation, clerks)
    @simulation = simulation
    @free = clerks
    @line = []
  end

  def serve
    @free > 0 ? @free -= 1 : @line.push(Fiber.current).then { Fiber.yield }
    yield
  ensure
    @line.empty? ? @free += 1 : @simulation.schedule(@line.shift, 0)
  end
end

random = Random.new(4)
gaps = Enumerator.produce { -Math.log(1 - random.rand) }
simulation = Simulation.new
counter = Counter.new(simulation, 3)
stays = []
simulation.start do
  gaps.lazy.map { it * 1.1 }.reject { it > 6 }.take((40_000 * Float(ARGV[0] || 1)).ceil).each do |gap|
    simulation.wait(gap)
    simulation.start do
      arrived = simulation.now
      counter.serve { simulation.wait(random.rand(1.0..4.0)) }
      stays << simulation.now - arrived
    end
  end
end
simulation.run
p stays.size, (stays.sum / stays.size).round(4), stays.minmax.map { it.round(2) }, stays.sort[stays.size / 2].round(3)
