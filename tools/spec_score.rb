# Scores Inlay on ruby/spec, under the unmodified mspec, and prints a table in Markdown.
#
#   cargo run --release -- tools/spec_score.rb [--gc-stress] SPEC MSPEC [PREFIX]...
#
# A folder's score is the examples that pass, over those that pass on Ruby 4.0.6 (spec_baseline.tsv). A prefix, such as
# core/array, picks files. The status is 1 if one of them crashes or hangs. With --gc-stress, each example runs
# under `GC.stress`, which should change no score.
#
# Some examples open sockets or send signals. So all run in namespaces of their own, in which the only network is the
# loopback and the only processes are theirs. That takes Linux, with `unshare` and `ip`.

require "etc"
require "timeout"

ARGUMENTS = ARGV.dup.freeze
STRESS = ARGV.delete("--gc-stress") ? ["-B", File.expand_path("spec_stress.rb", __dir__)] : []
PATIENCE = STRESS.empty? ? 30 : 600

Score = Data.define(:file, :passed, :wanted, :crashed) do
  def folder = file[%r{\A(core|library)/[^/]+|\A[^/]+}]
end

# Starts this program again, in its namespaces.
def isolate
  as_root = Process.euid.zero? ? [] : %w[--user --map-root-user]
  namespaces = ["unshare", *as_root, "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
  # The shell stays as the first process, which gets no signal that it has no handler for.
  inside = ["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?', "sh"]
  exec({ "INLAY_SPEC_ISOLATED" => "1" }, *namespaces, *inside, RbConfig.ruby, __FILE__, *ARGUMENTS)
rescue SystemCallError => e
  abort "spec_score: cannot keep the examples off the network: #{e.message}"
end

# What a file printed, and whether it crashed or hung.
def run(file, spec, mspec)
  environment = { "RUBY_EXE" => RbConfig.ruby, "LANG" => "C.UTF-8", "SPEC_TEMP_DIR" => scratch_folder }
  command = [RbConfig.ruby, File.join(mspec, "bin/mspec-run"), *STRESS, "-f", "s", file]
  output = String.new
  IO.popen(environment, command, "rb", chdir: spec, in: File::NULL, err: File::NULL, pgroup: true) do |child|
    Timeout.timeout(PATIENCE) { child.each_line { output << it } }
  rescue Timeout::Error
    Process.kill(:KILL, -child.pid)
  end
  [output, ![0, 1].include?($?.exitstatus)]
end

# mspec makes it, and removes it again.
def scratch_folder = File.join(ENV.fetch("TMPDIR", "/tmp"), "inlay-spec-#{Process.pid}-#{Thread.current.object_id}")

def score(file, wanted, spec, mspec)
  output, crashed = run(file, spec, mspec)
  # The failures' details follow the list. An example's line is ended only once it has run.
  examples = output.partition("\n1)\n").first.scan(/^- .*\n/)
  Score.new(file, [examples.grep_v(/\((FAILED|ERROR) - \d+\)/).size, wanted].min, wanted, crashed)
end

def row(name, scores)
  passed, wanted = scores.sum(&:passed), scores.sum(&:wanted)
  format("| %s | %d | %d | %.1f%% |", name, passed, wanted, wanted.zero? ? 100 : 100.0 * passed / wanted)
end

spec, mspec, *prefixes = ARGV
abort "usage: inlay tools/spec_score.rb [--gc-stress] SPEC MSPEC [PREFIX]..." unless mspec
abort "spec_score: #{spec} is no copy of ruby/spec" unless File.directory?(File.join(spec, "language"))
abort "spec_score: #{mspec} is no copy of ruby/mspec" unless File.file?(File.join(mspec, "bin/mspec-run"))

baseline = File.readlines(File.join(__dir__, "spec_baseline.tsv"), chomp: true).grep_v(/\A#/).map { it.split("\t") }
baseline.select! { |file, _| file.start_with?(*prefixes) } unless prefixes.empty?
abort "spec_score: no file starts with #{prefixes.join(" or ")}" if baseline.empty?

isolate unless ENV["INLAY_SPEC_ISOLATED"]

pending = Queue.new(baseline).close
workers = Array.new(Etc.nprocessors) do
  Thread.new do
    scores = []
    while (file, wanted = pending.pop)
      $stderr.print "\r\e[K#{pending.size} left: #{file}" if $stderr.tty?
      scores << score(file, Integer(wanted), spec, File.expand_path(mspec))
    end
    scores
  end
end
scores = workers.flat_map(&:value).sort_by(&:file)
$stderr.print "\r\e[K" if $stderr.tty?

puts "| Folder | Inlay | Ruby 4.0.6 | Score |", "|---|--:|--:|--:|"
scores.group_by(&:folder).each { |folder, group| puts row(folder, group) }
puts row("**All**", scores)
crashed = scores.select(&:crashed).each { warn "crashed or hung: #{it.file}" }
exit crashed.empty?
