# Times the short workloads in workloads/ on this runtime and on Ruby, at two sizes, and checks that their results agree.
#
#   inlay benches/workloads.rb [--ruby COMMAND] [WORD...]
#
# Words pick workloads by name. A figure is the CPU time for each item of the input, in nanoseconds, as the best of
# several rounds. `grows` marks a workload whose items each cost much more in the large input, where Ruby's do not.
require "rbconfig"

SIZES = [20, 20_000].freeze
ROUNDS = 5
ROUND_SECONDS = 0.004
# How much dearer an item may be in the large input, which also fits the caches less well.
GROWTH = 5

Workload = Struct.new(:name, :input, :work)
WORKLOADS = []

# Adds workloads, each of which is given what `input` makes of a size.
def on(topic, input, works) = works.each { |name, work| WORKLOADS << Workload.new("#{topic} #{name}", input, work) }

# Adds workloads that are called with each number below the size.
def each_call(topic, works)
  loops = works.transform_values { |work| ->(size) { (1...size).each(&work) && work.call(size) } }
  on(topic, ->(size) { size }, loops)
end

def cpu_time = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

def seconds_for(workload, input, calls)
  start = cpu_time
  calls.times { workload.work.call(input) }
  cpu_time - start
end

def nanoseconds_per_item(workload, size)
  input = workload.input.call(size)
  calls = 1
  calls *= 2 while (seconds = seconds_for(workload, input, calls)) < ROUND_SECONDS
  rounds = seconds > 10 * ROUND_SECONDS ? 1 : ROUNDS
  Array.new(rounds) { seconds_for(workload, input, calls) }.min * 1e9 / calls / size
end

# Prints a line for each workload: its name, a checksum of its result, and its figures.
def measure(words)
  $stdout.sync = true
  Dir[File.join(__dir__, "workloads", "*.rb")].each { |file| require file }
  WORKLOADS.each do |workload|
    next unless words.empty? || words.any? { |word| workload.name.include?(word) }

    checksum = workload.work.call(workload.input.call(SIZES.first)).inspect.sum(32)
    puts [workload.name, checksum, *SIZES.map { |size| nanoseconds_per_item(workload, size) }].join("\t")
  end
end

Figures = Struct.new(:checksum, :times) do
  def grows? = times.last > GROWTH * times.first
end

def figures_of(command, words)
  lines = IO.popen([command, __FILE__, "--measure", *words], &:readlines)
  abort "#{command} failed" unless $?.success?
  lines.to_h do |line|
    name, checksum, *times = line.split("\t")
    [name, Figures.new(checksum, times.map(&:to_f))]
  end
end

def report(ours, theirs)
  ratios = ours.to_h { |name, own| [name, theirs[name].times.zip(own.times).map { |ruby, time| ruby / time }] }
  puts "#{"workload".ljust(36)}#{SIZES.map { |size| format("%12s %7s", "ns at #{size}", "Ruby") }.join}"
  ratios.sort_by { |_, pair| pair.min }.each do |name, pair|
    cells = ours[name].times.zip(pair).map { |time, ratio| format("%12.1f %6.2fx", time, ratio) }
    notes = [(" grows" if ours[name].grows? && !theirs[name].grows?), (" WRONG" if ours[name].checksum != theirs[name].checksum)]
    puts "#{name.ljust(36)}#{cells.join}#{notes.join}"
  end
  all = ratios.values.flatten
  mean = Math.exp(all.sum { |ratio| Math.log(ratio) } / all.size)
  slower = ratios.count { |_, pair| pair.min < 1 }
  puts format("%d workloads, geometric mean %.2fx, %d slower than Ruby at some size", ratios.size, mean, slower)
end

if ARGV.delete("--measure")
  measure(ARGV)
else
  ruby = ARGV.first == "--ruby" ? ARGV.shift(2).last : "ruby"
  report(figures_of(RbConfig.ruby, ARGV), figures_of(ruby, ARGV))
end
