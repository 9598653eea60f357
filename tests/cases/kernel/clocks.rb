first = Process.clock_gettime(Process::CLOCK_MONOTONIC)
p Process.clock_gettime(Process::CLOCK_MONOTONIC) >= first
p (Process.clock_gettime(Process::CLOCK_REALTIME) - Time.now.to_f).abs < 60
p Process.clock_getres(Process::CLOCK_MONOTONIC).then { [it.class, it > 0, it < 1] }
p Process.clock_getres(Process::CLOCK_REALTIME, :nanosecond).class
p Process.times.to_a.map { Float === it && it >= 0 }
[[12_345], [Process::CLOCK_MONOTONIC, :week]].each do |arguments|
  Process.clock_getres(*arguments)
rescue SystemCallError, ArgumentError => e
  p e.class
end
