# The fiber that forks is the child's first: it cannot yield, and the child ends with it.
$stdout.sync = true

def in_fiber
  fiber = Fiber.new do
    child = fork
    child ? Process.wait2(child)[1].exitstatus : yield
  end
  p fiber.resume
rescue RuntimeError
  puts "the child has left its fiber"
end

in_fiber do
  at_exit { puts "at_exit" }
  p Fiber.current.blocking?, Fiber.new { Fiber.yield :inner }.resume
  Fiber.yield
rescue FiberError => e
  puts e.message
end

in_fiber do
  $stderr.reopen(File::NULL)
  raise "lost"
end

in_fiber { exit 7 }

reader, writer = IO.pipe
Process.wait(fork do
  Process.daemon(true, true)
  writer.puts [Process.getsid == $$, Process.getpgrp == $$].inspect
end)
writer.close
puts reader.read
