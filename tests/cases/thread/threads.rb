def attempt
  yield
rescue Exception => e
  puts "#{e.class}: #{e.message.lines.first.chomp}"
end
Thread.report_on_exception = false

p (1..4).map { |n| Thread.new(n) { |m| m * m } }.map(&:value)
p Thread.new(1, scale: 3) { |n, scale:| n * scale }.value
p Thread.current == Thread.main, Thread.list.size

sleeper = Thread.new { sleep; :woken }
Thread.pass until sleeper.stop?
p sleeper.status, sleeper.join(0.01), sleeper.wakeup.value, sleeper.status, sleeper.alive?

failing = Thread.new { raise ArgumentError, "inside" }
attempt { failing.join }
p failing.status
attempt { Thread.new { throw :out }.join }
attempt { Thread.current.join }
attempt { Thread.new }

# A thread that never waits is preempted, also from inside a fiber.
done = false
spinners = [Thread.new { nil until done }, Thread.new { Fiber.new { nil until done }.resume }]
Thread.new { sleep 0.01; done = true }.join
p spinners.map(&:value)

log = []
victim = Thread.new do
  Fiber.new { begin; sleep; ensure; log << :fiber; end }.resume
rescue Exception
  log << :rescued
ensure
  log << :thread
end
Thread.pass until victim.stop?
p victim.kill.join.value, log

target = Thread.new { begin; sleep; rescue IOError => e; e.message; end }
Thread.pass until target.stop?
target.raise(IOError, "from outside")
p target.value

steps = Queue.new
guarded = Thread.new do
  Thread.handle_interrupt(RuntimeError => :never) { steps << :inside; Thread.pass until Thread.pending_interrupt?; steps << :kept }
rescue => e
  steps << e.message
end
p steps.pop
guarded.raise("late")
p steps.pop, steps.pop

Thread.current[:own] = 1
Thread.current.thread_variable_set(:shared, 2)
p Fiber.new { [Thread.current[:own], Thread.current.thread_variable_get(:shared)] }.resume
p Thread.new { [Thread.current[:own], Thread.current.thread_variable_get(:shared)] }.value
p Thread.current.key?("own"), Thread.current.fetch(:other, 5)

order = Queue.new
[3, 1, 2].map { |n| Thread.new { sleep n * 0.05; order << n } }.each(&:join)
p Array.new(3) { order.pop }

"outer" =~ /out/
p %w[a b].map { |word| Thread.new { seen = $~; word =~ /(.)/; Thread.pass; [seen, $1] } }.map(&:value), $~

def depth(n) = n == 0 ? 0 : depth(n - 1) + 1
p Thread.new { depth(8000) }.value
attempt { Thread.new { depth(-1) }.join }
attempt { Queue.new.pop }

last = Thread.new { begin; sleep; ensure; puts "ended with the program"; end }
Thread.pass until last.stop?
