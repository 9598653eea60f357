# A way to run Ruby. It may have several commands, of which the cheapest counts.
class Runtime
  Run = Data.define(:output, :cost)

  # Has a program say how much memory it took, as Linux counts it.
  PEAK = File.join(__dir__, "peak.rb")

  attr_reader :name

  def self.inlay(options) = new("Inlay", [RbConfig.ruby, *options.switches])

  def self.peers(options)
    ruby = [options.ruby, "--disable-gems"]
    # YJIT compiles no loop that is already running, so it also gets to compile at the first call.
    all = [new("Ruby", ruby), new("YJIT", [*ruby, "--yjit"], [*ruby, "--yjit", "--yjit-call-threshold=1"])]
    all << new("mruby", ["mruby"]) unless options.memory
    all.select { (options.peers.nil? || options.peers.include?(it.name.downcase)) && it.installed? }
  end

  def initialize(name, *commands)
    @name = name
    @commands = commands
  end

  def installed?
    check = name == "YJIT" ? "exit RubyVM::YJIT.enabled?" : "1"
    system(*@commands.first, "-e", check, out: File::NULL, err: File::NULL)
  end

  # Nil if the program fails.
  def run(program, options)
    runs = @commands.map { options.memory ? weigh(it, program, options.scale) : time(it, program, options.scale) }
    runs.min_by(&:cost) if runs.all?
  end

  private

  def time(command, program, scale)
    before = children_seconds
    output = output_of(command, program, scale)
    Run.new(output, children_seconds - before) if output
  end

  def weigh(command, program, scale)
    output, marker, kibibytes = output_of([*command, "-r", PEAK], program, scale)&.rpartition("peak KiB: ")
    Run.new(output, Integer(kibibytes) / 1024.0) if marker
  end

  def output_of(command, program, scale)
    output = IO.popen([*command, program, scale.to_s], "rb", chdir: File.dirname(program), err: File::NULL, &:read)
    output if $?.success?
  end

  def children_seconds = Process.times.then { it.cutime + it.cstime }
end
