# GC.config, GC.latest_gc_info and GC::Profiler.
GC.start
p GC.latest_gc_info(:gc_by), GC.latest_gc_info(:major_by).nil?, GC.latest_gc_info.key?(:state)
GC.start(full_mark: false)
p GC.latest_gc_info({ own: 1 }).slice(:own, :gc_by)

p GC.config(rgengc_allow_full_mark: false, unknown: 1)
GC.start # One that had begun would still end.
majors = GC.stat(:major_gc_count)
kept = Array.new(300_000) { |index| [index] }
p GC.stat(:major_gc_count) - majors, GC.latest_gc_info(:need_major_by).nil?, GC.latest_gc_info(:gc_by)
GC.start
p GC.stat(:major_gc_count) - majors, GC.stat(:heap_live_slots) >= kept.size
p GC.config(rgengc_allow_full_mark: true)

GC.measure_total_time = false
before = GC.total_time
GC.start
p GC.total_time == before

p GC::Profiler.enabled?, GC::Profiler.total_time, GC::Profiler.raw_data
GC::Profiler.enable
2.times { GC.start }
p GC::Profiler.raw_data.size, GC::Profiler.total_time > 0, GC::Profiler.result.lines.size
GC::Profiler.clear
p GC::Profiler.result
