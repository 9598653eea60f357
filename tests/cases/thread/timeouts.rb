require "timeout"

def outcome
  yield
rescue Exception => e
  [e.class, e.message]
end

p(outcome { Timeout.timeout(5) { |seconds| seconds } })
p(outcome { Timeout.timeout(Float::INFINITY) { 1 } })
p(outcome { Timeout.timeout(0.01) { sleep } })
p(outcome { Timeout.timeout(0.01, IOError, "late") { Queue.new.pop } })
p(outcome { Timeout.timeout(0.01) { Timeout.timeout(5, IOError) { sleep } } })
p(outcome { Timeout.timeout(5) { Timeout.timeout(0.01, IOError) { sleep } } })
p(outcome { Timeout.timeout(0.01) { Fiber.new { sleep }.resume } })
p(outcome { Timeout.timeout(0.01) { Thread.new { sleep 1 }.join } })
p(outcome { Thread.new { outcome { Timeout.timeout(0.01) { sleep } } }.value })

# A plain rescue inside does not stop it, and ensure runs.
p(outcome do
  Timeout.timeout(0.01) do
    sleep
  rescue StandardError
    :swallowed
  ensure
    puts "cleaned up"
  end
end)

# One that has ended does not fire later.
Timeout.timeout(0.2) { 1 }
sleep 0.25

# It waits for a mask.
p(outcome do
  Timeout.timeout(0.01, IOError) do
    Thread.handle_interrupt(IOError => :never) do
      sleep 0.05
      puts "masked"
    end
    sleep
  end
end)
