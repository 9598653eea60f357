# Times Ruby programs on Inlay and on whichever peers are installed, and prints a table in Markdown.
#
#   cargo run --release -- benches/compare.rb [OPTIONS] [FOLDER or FILE]...

require_relative "compare/chart"
require_relative "compare/options"
require_relative "compare/runtime"
require_relative "compare/table"

# The cost of one program on Inlay, and each peer's as a multiple of it. A peer that prints something else has none.
Result = Data.define(:group, :name, :cost, :ratios)

def median(numbers) = numbers.sort[numbers.size / 2]

# A machine's speed drifts, so each round runs every runtime back to back, and rounds are compared only within themselves.
def measure(program, inlay, peers, options)
  rounds = Array.new(options.rounds) do |round|
    yield round
    ours = inlay.run(program, options) or abort("\ncompare: #{program} fails on Inlay")
    theirs = peers.to_h { |peer| [peer.name, peer.run(program, options)] }
    [ours.cost, theirs.transform_values { |run| run.cost / ours.cost if run&.output == ours.output }]
  end
  ratios = peers.to_h do |peer|
    all = rounds.map { |_, round| round[peer.name] }
    [peer.name, (median(all) if all.all?)]
  end
  Result.new(File.basename(File.dirname(program)), File.basename(program, ".rb"), median(rounds.map(&:first)), ratios)
end

def show_progress(text) = $stderr.tty? ? $stderr.print("\r\e[K#{text}") : warn(text)

options = Options.parse(ARGV)
peers = Runtime.peers(options)
warn "compare: no peer is installed, so this only measures Inlay" if peers.empty?
results = options.programs.each_with_index.map do |program, index|
  measure(program, Runtime.inlay(options), peers, options) do |round|
    show_progress "#{index + 1}/#{options.programs.size} #{File.basename(program)}, round #{round + 1}"
  end
end
show_progress "" if $stderr.tty?
table = Table.new(results, peers.map(&:name), options.memory ? "MiB" : "seconds")
puts table
File.write(options.chart, Chart.new(table.means, options.memory ? "memory" : "time").to_svg) if options.chart
