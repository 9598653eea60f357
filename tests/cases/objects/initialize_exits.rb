# However initialize ends (value, return, raise, throw, retry), `new` gives the
# instance or unwinds, and the variable being assigned keeps its old value on failure.
class Job
  attr_reader :steps

  def initialize(mode)
    $last = self
    @steps = [:start]
    return :ignored if mode == :return
    [1].each { return 5 } if mode == :block_return
    raise ArgumentError, "bad job" if mode == :raise
    throw :cancel, :thrown if mode == :throw
    raise IOError if mode == :retry && ($tries += 1) < 3
    @steps << :end
    nil
  rescue IOError
    retry
  ensure
    @steps << :ensure
  end
end

def run(mode)
  $tries = 0
  job = :previous
  outcome = catch(:cancel) do
    job = Job.new(mode)
    :built
  rescue ArgumentError => e
    e.message
  end
  "#{outcome}, job is #{job.is_a?(Job) ? "new" : job}, steps #{$last.steps}, tries #{$tries}"
end

200.times { run(:normal) }
%i[normal return block_return raise throw retry normal].each { |mode| puts "#{mode}: #{run(mode)}" }

def keep_on_failure
  job = :previous
  begin
    job = Job.new(:raise)
  rescue ArgumentError
    nil
  end
  job
end
puts "plain local: #{Array.new(200) { keep_on_failure }.uniq}"

class Sealed
  def initialize
    @before = 1
    freeze
    @after = 2
  rescue FrozenError
    $seen = instance_variables
  end
end
puts "frozen midway: #{Array.new(200) { Sealed.new.frozen? }.uniq} #{$seen}"

# gc-stress: 1
# switches: all
