# The reports of GC::Profiler. Times of invocation count from when it was first enabled.
module GC
  module Profiler
    class << self
      def raw_data
        return unless enabled?

        names = %i[GC_FLAGS GC_TIME GC_INVOKE_TIME HEAP_USE_SIZE HEAP_TOTAL_SIZE HEAP_TOTAL_OBJECTS]
        __records.map { |record| { **names.zip(record).to_h, GC_IS_MARKED: true } }
      end

      def total_time = enabled? ? __records.sum(0.0) { |_, seconds| seconds } : 0.0

      def result
        records = enabled? ? __records : []
        return +"" if records.empty?

        rows = records.each.with_index(1).map do |(_, seconds, start, used, total, objects), index|
          __row(index, format("%.3f", start), used, total, objects, format("%.6f", seconds * 1000))
        end
        head = __row("Index", "Invoke Time(sec)", "Use Size(byte)", "Total Size(byte)", "Total Object", "GC Time(ms)")
        "GC #{GC.count} invokes.\n#{head}#{rows.join}"
      end

      def report(output = $stdout)
        text = result
        output.write(text) unless text.empty?
        nil
      end

      def __row(*cells) = format("%5s %19s %20s %20s %20s %30s\n", *cells)

      __conceal
    end
  end
end
