# The exception of a signal that has no trap waits for `handle_interrupt`, as any other interrupt does.
# A shell may have started this program with some of them ignored.
%w[INT TERM HUP].each { trap(it, "DEFAULT") }.product(%i[never on_blocking immediate]) do |name, timing|
  steps = []
  begin
    Thread.handle_interrupt(SignalException => timing) do
      Process.kill(name, Process.pid)
      steps << :sent
      sleep 0.02
      steps << Thread.pending_interrupt?
    end
    steps << :after
  rescue SignalException => e
    steps << e.class << e.message
  end
  p [name, timing, steps]
end

# It is raised in the next wait.
begin
  Thread.handle_interrupt(SignalException => :never) do
    Process.detach(spawn("sh", "-c", "kill -TERM #{Process.pid}")).join
    sleep 0.01 until Thread.pending_interrupt?
    Thread.handle_interrupt(SignalException => :on_blocking) do
      p :pending
      sleep
    end
  end
rescue SignalException => e
  p e.message
end

# A trap is not held back.
trap("USR1") { p :trapped }
Thread.handle_interrupt(Object => :never) do
  Process.kill("USR1", Process.pid)
  p :masked
end
