require_relative "fixtures/scratch"

p system("true"), system("exit 3"), $?.exitstatus, system("no-such-program"), $?.exitstatus
p `echo a | tr a b`, $?.success?, IO.popen(["echo", "$HOME; *"], &:read)
fails { `no-such-program` }
fails { system("exit 2", exception: true) }

ENV["INLAY_CASE"] = "own"
system({ "GIVEN" => "given" }, "echo $INLAY_CASE $GIVEN")
system({ "INLAY_CASE" => nil }, "echo [$INLAY_CASE]")
Dir.mkdir("inner")
system("echo out; echo err >&2; basename \"$PWD\"", %i[out err] => "log", chdir: "inner")
p File.read("log"), IO.popen("echo err >&2", err: %i[child out], &:read)

IO.popen("sort", "r+") do |child|
  child.puts "b", "a"
  child.close_write
  p child.read
end

IO.pipe do |reader, writer|
  system("echo on three >&3", 3 => writer)
  p reader.gets
end

pid = spawn("sleep", "30")
p Process.wait(pid, Process::WNOHANG), Process.kill("KILL", pid)
ended, status = Process.wait2(pid)
p ended == pid, status.termsig, status.success?, status.to_s.sub(pid.to_s, "N")
fails { Process.wait }
p Process.detach(spawn("exit 4")).value.exitstatus, $? == status

File.write("script", "echo no first line\n", perm: 0o755)
system("./script")
