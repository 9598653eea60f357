# Loaded before a program, so that its output ends with its peak resident memory.
at_exit { puts "peak KiB: #{File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1]}" }
