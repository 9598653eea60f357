# A timeout, a `raise` and a `kill` each reach a thread that spends nearly all of its time in built-in methods.
require "timeout"

list = (1..1000).to_a
text = "a b c " * 1000
loops = {
  map: -> { loop { list.map(&:to_s) } },
  sort: -> { list.reverse.sort while true }, # rubocop:disable Lint/LiteralAsCondition
  gsub: -> { loop { text.gsub(/\s+/, "-") } },
  endless_range: -> { (1..).each(&:itself) },
  cycle: -> { list.cycle(&:succ) },
  step: -> { 1.step(&:pred) },
  lazy: -> { (1..).lazy.select(&:zero?).first },
  count: -> { Enumerator.produce(1, &:succ).count },
  inject: -> { (1..).inject(:|) },
  external: -> { (1..).each.then { |numbers| loop { numbers.next } } },
  synchronize: -> { Mutex.new.synchronize { (1..).each(&:itself) } },
  big_integer: -> { loop { 7**20_000 } }
}

loops.each do |name, work|
  timed = begin
    Timeout.timeout(0.01, &proc { work.call })
  rescue Timeout::Error => e
    e.class
  end
  raised, killed = Array.new(2) do
    Thread.new do
      work.call
    rescue IOError => e
      e.class
    end
  end
  sleep 0.001
  Thread.pass until [raised, killed].all? { it.backtrace.size > 1 }
  raised.raise(IOError)
  p [name, timed, raised.value, killed.kill.join.alive?]
end
