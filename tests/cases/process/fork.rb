# What the child of a fork has of its parent, and how it ends.
require "securerandom"
require "tempfile"

def child(&) = Process.wait2(fork(&))[1]

print "buffered once, "
parent = $$
p child { p [$$ != parent, Process.ppid == parent] }.exitstatus
p [child { exit 3 }, child { exit!(4) }, child { $stderr.reopen(File::NULL) && raise("failed") }].map(&:exitstatus)
p child { Process.kill("TERM", $$) && sleep }.termsig

# A signal that is sent at once is not lost.
p Array.new(10) { Process.wait2(fork { sleep }.tap { Process.kill("TERM", it) })[1].termsig }.uniq

if (pid = fork)
  Process.wait(pid)
else
  at_exit { puts "at_exit without a block" }
  exit
end

begin
  child do
    at_exit { puts "at_exit with a block" }
    $stderr.reopen(File::NULL)
    catch(:inner) { throw :inner }
  ensure
    puts "the block's ensure"
  end
ensure
  puts "only the parent's ensure"
end

srand(1)
draws = Array.new(2) { IO.popen("-") { |pipe| pipe ? pipe.read.split : puts(rand(1 << 60), SecureRandom.hex) } }
p [*draws.flatten, rand(1 << 60).to_s].uniq.size

Tempfile.create do |file|
  file << "parent "
  file.flush
  child { file << "child" }
  p File.read(file.path)
end

IO.popen("-", "r+") do |pipe|
  next puts($stdin.gets.upcase) unless pipe

  pipe.puts "both ways"
  p pipe.gets
end

def hot(number) = number * 2
sum = -> { 20_000.times.sum { hot(it) } }
p sum.call
child do
  def hot(number) = number # rubocop:disable Lint/DuplicateMethods
  p sum.call
end
p sum.call

Process.singleton_class.prepend(Module.new do
  def _fork = super.tap { |id| puts "wrapped in the child" if id == 0 }
end)
child { nil }
p [respond_to?(:fork, true), Process.respond_to?(:fork), Process.respond_to?(:daemon)]
