# A trap may not wait for a lock, since the code that it has interrupted may hold it.
require "monitor"

def attempt
  p yield
rescue ThreadError => e
  puts e.message
end

held = Monitor.new.tap(&:enter)
trap("USR1") do
  mutex = Mutex.new
  attempt { mutex.lock }
  attempt { mutex.synchronize { :taken } }
  attempt { mutex.try_lock && mutex.unlock.class }
  attempt { Monitor.new.enter }
  attempt { Monitor.new.synchronize { :taken } }
  attempt { Monitor.new.try_enter }
  attempt { held.synchronize { :entered_again } }
  attempt { Fiber.new { Mutex.new.lock }.resume }
  attempt { Thread.new { Mutex.new.synchronize { :in_a_thread } }.value }
end
Process.kill("USR1", Process.pid)
attempt { Mutex.new.synchronize { :afterwards } }
