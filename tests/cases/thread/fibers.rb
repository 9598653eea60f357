def attempt
  yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

root = Fiber.current
pong = nil
ping = Fiber.new { |n| n = pong.transfer(n + 1) while n < 5; root.transfer(n) }
pong = Fiber.new { |n| loop { n = ping.transfer(n * 2) } }
p ping.transfer(0)
attempt { pong.resume }
p Fiber.new { Fiber.new { :ends_in_the_resumer }.transfer }.resume

yielded = Fiber.new { Fiber.yield }.tap(&:resume)
attempt { yielded.transfer }
attempt { Fiber.new { root.transfer }.resume }
attempt { Thread.new { Thread.current.report_on_exception = false; yielded.resume }.join }
attempt { Fiber.new { root.raise("passes to the resumed fiber") }.resume }

parent = Fiber.new { Fiber.new { begin; parent.kill; ensure; p parent.alive?; end }.resume; puts "not reached" }
parent.resume
p parent.alive?
p Fiber.new { begin; Fiber.current.kill; ensure; puts "cleaned up"; end }.resume

Fiber[:request] = 1
p Fiber.new { Fiber[:request] += 1 }.resume, Fiber[:request], Thread.new { Fiber[:request] }.value
p Fiber.new(storage: { other: 2 }) { Fiber.current.storage }.resume
p Fiber.blocking?, Fiber.new { [Fiber.blocking?, Fiber.blocking { Fiber.blocking? }] }.resume
