# A thread that waits for a child lets the others run, and can be interrupted.
require "timeout"

reader, writer = IO.pipe
child = spawn("read line; exit 3", in: reader)
waiter = Thread.new { Process.wait2(child) }
Thread.pass until waiter.stop?
p Process.wait(child, Process::WNOHANG)
begin
  Timeout.timeout(0.05) { Process.wait(child) }
rescue Timeout::Error => e
  puts e.message
end
writer.puts
id, status = waiter.value
p id == child, status.exitstatus

# Of two that wait for one child, one gets it.
child = spawn("read line; true", in: reader)
waiters = Array.new(2) do
  Thread.new do
    Process.wait(child) && "reaped"
  rescue Errno::ECHILD
    "too late"
  end
end
Thread.pass until waiters.all?(&:stop?)
writer.puts
p waiters.map(&:value).sort
