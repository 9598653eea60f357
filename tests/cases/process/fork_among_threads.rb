# Only the thread that forks goes on in the child, and it gets whatever the others held.
require "monitor"
require "timeout"
require "tmpdir"

def child(&) = Process.wait2(fork(&))[1].exitstatus
def waiting(&) = Thread.new(&).tap { |thread| Thread.pass until thread.stop? }

lock = Mutex.new
monitor = Monitor.new
queue = Queue.new
reader, writer = IO.pipe
others = [
  waiting { lock.synchronize { monitor.synchronize { sleep } } },
  waiting { lock.synchronize { nil } },
  waiting { queue.pop },
  waiting { reader.gets },
  waiting do
    sleep
  ensure
    puts "an ensure of the parent's"
  end
]

child do
  GC.start
  p [others.map(&:status).uniq, Thread.list.size, lock.locked?, monitor.mon_locked?]
  popper = waiting { queue.pop }
  queue << :item
  p [lock.synchronize { monitor.synchronize { :taken } }, popper.value]

  own_reader, own_writer = IO.pipe
  line = waiting { own_reader.gets }
  own_writer.puts "the child's poll"
  p line.value
  Timeout.timeout(0.01) { sleep }
rescue Timeout::Error => e
  p e.class
end
writer.puts "the parent's poll"
p others[3].value
others.each(&:kill).each(&:join)

# The thread that forks becomes the main one, and nothing that the old one opened is closed.
first = Thread.current
File.open(__FILE__) do |file|
  Thread.new do
    child do
      GC.start
      trap("USR1") { puts "trapped" }
      Thread.new { Process.kill("USR1", $$) }.join
      sleep 0.01
      p [Thread.main == Thread.current, first.alive?, file.closed?]
    end
  end.join
end

[-> { :ended }, -> { exit 5 }, -> { $stderr.reopen(File::NULL) && raise("failed") }].each do |ending|
  thread = Thread.new do
    pid = fork
    next Process.wait2(pid)[1].exitstatus if pid

    at_exit { puts "at_exit in a thread" }
    ending.call
  end
  p thread.value
end

Dir.mktmpdir do |folder|
  File.write("#{folder}/slow.rb", "sleep if Thread.current != Thread.main\nSlow = :loaded")
  autoload :Slow, "#{folder}/slow.rb"
  loader = waiting { Slow }
  child { p Slow }
  loader.kill.join
end
