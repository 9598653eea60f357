# Closures made inside a fiber keep sharing its locals after the fiber finishes, fails or is
# abandoned and collected. A paused fiber reachable only through such a closure stays resumable.
def account(name, ending)
  fiber = Fiber.new do
    history = ["opened #{name}"]
    1.times do
      balance = 0
      Fiber.yield(->(amount) { history += ["+#{amount}"]; balance += amount }, -> { [balance, history] })
      balance += 1000
    end
    raise IOError if ending == :fails
  end
  handles = fiber.resume
  handles[0].call(1)
  (fiber.resume rescue nil) unless ending == :abandoned
  handles
end

def reuse_stacks
  GC.start
  50.times { Fiber.new { a = b = c = d = "noise"; Fiber.yield([a, b, c, d]) }.resume }
  GC.compact
end

%i[finishes fails abandoned].each do |ending|
  accounts = Array.new(50) { account("acct", ending) }
  reuse_stacks
  accounts.each { |deposit, _| deposit.call(20) }
  reuse_stacks
  puts "#{ending}: #{accounts.map { |_, statement| statement.call }.uniq}"
end

def ticker
  Fiber.new do
    this = Fiber.current
    ticks = []
    Fiber.yield(-> { this.resume })
    loop { Fiber.yield((ticks << "t#{ticks.size}").join(",")) }
  end.resume
end

tick = ticker
3.times do |round|
  reuse_stacks
  puts "tick #{round}: #{tick.call}"
end

# gc-stress: 1
