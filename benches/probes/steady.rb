# Resident KiB while a loop defines classes, makes symbols and calls `eval`, all with fresh names. It should stay flat.
# The first argument is the seconds to run for, and the second picks one kind of work.
def resident = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i
def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def keywords(**all) = all

WORK = {
  "classes" => ->(n) { Class.new(Struct.new(:"a#{n}")) { include Module.new }.new(n).to_a },
  "methods" => ->(n) { Object.new.tap { it.define_singleton_method("m#{n}") { n } }.send("m#{n}") },
  "redefinitions" => ->(n) { Object.class_eval("def m#{n} = 1; m#{n}; remove_method :m#{n}") },
  "missing" => ->(n) { 1.respond_to?("m#{n}") || (1.send("m#{n}") rescue nil) },
  "constants" => ->(n) { eval("class C#{n}; end; C#{n}.new; Object.send(:remove_const, :C#{n})", TOPLEVEL_BINDING) },
  "symbols" => ->(n) { :"s#{n}".to_proc },
  "variables" => ->(n) { Object.new.instance_eval("@v#{n} = v#{n} = 1") },
  "literals" => ->(n) { eval("['a#{n}'.freeze, /a#{n}/.match?('b'), #{n}e300, :s#{n}]", nil, "f#{n}.rb") },
  "keywords" => ->(n) { eval("keywords(k#{n}: 1); ->(k#{n}:) { k#{n} }.call(k#{n}: 1)") },
  "splats" => ->(n) { keywords(**{ "k#{n}": 1 }) },
  "globals" => ->(n) { eval("$g#{n}") }
}.select { |name, _| name.include?(ARGV[1] || "") }

seconds = Float(ARGV[0] || 60)
rounds = 0
1.upto(6) do
  stop = now + (seconds / 6)
  WORK.each_value { it.call(rounds += 1) } while now < stop
  puts "#{rounds} rounds: #{resident}"
end
