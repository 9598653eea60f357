p Process.clock_gettime(:TIME_BASED_CLOCK_REALTIME, :millisecond) % 1000
p Process.clock_getres(:GETTIMEOFDAY_BASED_CLOCK_REALTIME, :hertz).round
p (Process.clock_gettime(:CLOCK_REALTIME) - Time.now.to_f).abs < 60
p((Process.clock_gettime(:none) rescue $!))
p Process.setpriority(Process::PRIO_PROCESS, 0, 19), Process.getpriority(Process::PRIO_PROCESS, 0)
