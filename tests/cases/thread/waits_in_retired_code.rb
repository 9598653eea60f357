# Code that is retired and collected while a thread waits at its safepoint is still there for that thread to return to.
def step(number) = number + 1

def spin
  count = 0
  count = step(count) until $done
  count.class
end

10.times do |round|
  $done = false
  threads = Array.new(2) { Thread.new { spin } }
  20.times { Thread.pass }
  eval("def step(number) = number + #{round + 2}", TOPLEVEL_BINDING, __FILE__, __LINE__)
  2.times { GC.start }
  # New code takes the place of what was freed.
  eval("proc { |limit| sum = 0; sum += 3 while sum < limit; sum }", binding, __FILE__, __LINE__).call(300_000)
  $done = true
  p threads.map(&:value)
end
