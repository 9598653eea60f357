require "monitor"
require "timeout"

def attempt
  yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

lock, count = Mutex.new, 0
Array.new(5) { Thread.new { 50.times { lock.synchronize { seen = count; Thread.pass; count = seen + 1 } } } }.each(&:join)
p count
attempt { lock.synchronize { lock.lock } }
attempt { lock.unlock }
Thread.new { lock.lock }.join
p lock.locked?, lock.try_lock, lock.owned?, Thread.new { lock.try_lock }.value
lock.unlock

ready, condition = false, ConditionVariable.new
waiters = Array.new(3) { |n| Thread.new { lock.synchronize { condition.wait(lock) until ready; n } } }
Thread.pass until waiters.all?(&:stop?)
lock.synchronize { ready = true; condition.broadcast }
p waiters.map(&:value)

jobs, results = SizedQueue.new(2), Queue.new
workers = Array.new(3) { Thread.new { while (job = jobs.pop) do results << job * 2 end } }
(1..20).each { jobs << _1 }
jobs.close
workers.each(&:join)
p Array.new(results.size) { results.pop }.sort.sum, results.pop(timeout: 0.01), jobs.closed?
attempt { jobs << 1 }
attempt { results.pop(true) }
attempt { SizedQueue.new(1).push(1).push(2, true) }

monitor = Monitor.new
p monitor.synchronize { monitor.synchronize { [monitor.mon_owned?, Thread.new { monitor.try_enter }.value] } }
attempt { monitor.exit }

class Mailbox
  include MonitorMixin

  def initialize
    super
    @filled = new_cond
  end

  def put(item) = synchronize { @item = item; @filled.signal }
  def take = synchronize { synchronize { @filled.wait_until { @item }; @item } }
end
box = Mailbox.new
taker = Thread.new { box.take }
Thread.pass until taker.stop?
box.put(:letter)
p taker.value

p Timeout.timeout(5) { :in_time }
attempt { Timeout.timeout(0.01) { sleep } }
attempt { Timeout.timeout(0.01) { loop { begin; nil; rescue; end } } } # rubocop:disable Lint/SuppressedException
attempt { Timeout.timeout(0.01, IOError, "too slow") { Timeout.timeout(9) { Queue.new.pop } } }

frozen = [Mutex.new.freeze, Monitor.new.freeze]
p Thread.new { Thread.current.freeze; frozen.map { |lock| lock.synchronize { Thread.pass; :usable } } }.value # rubocop:disable Lint/ShadowingOuterLocalVariable
