require "benchmark"
require "English"

"left middle right" =~ /middle/
p $PREMATCH, $MATCH, $POSTMATCH

times = Benchmark::Tms.new(1.0, 0.5, 0.0, 0.0, 2.0, "work")
print times, (times * 2 - times / 2).format("%n: %.1u %.1t %.1r, %d%%\n", 7)
p Benchmark.realtime { sleep 0.01 } >= 0.01
