# Microseconds of CPU time for each request that a Rails application answers, printed to standard error at exit.
#
#   inlay -r ./benches/probes/rails_requests.rb program_that_makes_requests.rb
module TimedRequests
  TIMES = []

  def self.now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :microsecond)

  def self.report
    times = TIMES.sort
    return warn("no requests") if times.empty?

    warn "p50 #{times[times.size / 2]}, p99 #{times[times.size * 99 / 100]}, slowest #{times.last}"
  end

  def call(env)
    started = TimedRequests.now
    super
  ensure
    TIMES << TimedRequests.now - started
  end
end

# Rails is not loaded yet, so this waits for its class.
module Rails
  def self.const_added(name)
    Application.prepend(TimedRequests) if name == :Application
  end
end

at_exit { TimedRequests.report }
