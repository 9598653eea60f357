# Groups, sessions, daemons, titles, and the limits of a child.
def child(&) = Process.wait(fork(&))

child { p [Process.setpgrp, Process.getpgrp == $$] }
child { p [Process.setsid, Process.getsid, Process.getpgid(0)].uniq == [$$] }

reader, writer = IO.pipe
child do
  before = $$
  at_exit { writer.puts "at_exit" }
  thread = Thread.new { sleep }
  writer.puts [Process.daemon, $$ != before, Dir.pwd, $stdin.read, thread.alive?].inspect
  puts "to nowhere"
end
writer.close
puts reader.read

child do
  ["a worker", "a title that is longer than the arguments, #{"which were short " * 4}".strip].each do |title|
    $0 = title
    p File.read("/proc/self/cmdline").delete("\0").strip == title
  end
  p Process.setproctitle("other"), $0[0, 7], ENV.key?("PATH"), system("true")
end

system("ulimit -Sn; ulimit -Hn; ulimit -c", rlimit_nofile: [32, 64], rlimit_core: 0)
p system("true", uid: Process.euid, gid: Process.egid)
p [Process::UID.rid, Process::Sys.getuid, Process::UID.grant_privilege(Process.euid)].uniq == [Process.uid]

[
  -> { spawn("true", rlimit_nothing: 1) }, -> { spawn("true", rlimit_core: []) }, -> { spawn("true", rlimit_core: [2, 1]) },
  -> { spawn("true", uid: "no such user") }, -> { Process.daemon(1) }, -> { Process.getsid(1 << 30) },
  -> { Process.maxgroups = 0 }
].each do |misuse|
  misuse.call
rescue ArgumentError, SystemCallError => e
  p e.class
end
