# The comparison's command line.
Options = Struct.new(:programs, :rounds, :scale, :memory, :chart, :ruby, :peers, :switches, keyword_init: true)

class Options
  GROUPS = %w[new strings calls apps styles].freeze
  USAGE = <<~TEXT.freeze
    usage: inlay benches/compare.rb [OPTIONS] [FOLDER or FILE]...
      --rounds N       Rounds for each program (3)
      --scale X        The share of its work that each program does (1)
      --memory         Compare peak memory, not CPU time
      --chart FILE     Draw each folder's means as SVG
      --ruby COMMAND   The Ruby to compare with (ruby)
      --peers LIST     Only these, of Ruby, YJIT and mruby
      --inlay OPTION   Give Inlay this option, such as --size-classes=40
  TEXT

  def self.parse(words)
    options = new(programs: [], rounds: 3, scale: 1.0, ruby: "ruby", switches: [])
    words = words.dup
    options.read(words.shift) { words.shift or abort(USAGE) } until words.empty?
    options.add_defaults if options.programs.empty?
    options.rounds.positive? && options.scale.positive? ? options : abort(USAGE)
  rescue ArgumentError => e
    abort "compare: #{e.message}"
  end

  def read(word)
    case word
    when "--rounds" then self.rounds = Integer(yield)
    when "--scale" then self.scale = Float(yield)
    when "--memory" then self.memory = true
    when "--chart" then self.chart = yield
    when "--ruby" then self.ruby = yield
    when "--peers" then self.peers = yield.downcase.split(",")
    when "--inlay" then switches << yield
    when /\A-/ then abort(USAGE)
    else add(word)
    end
  end

  def add_defaults = (memory ? ["memory"] : GROUPS).each { add(File.join(__dir__, "../programs", it)) }

  def add(path)
    found = File.file?(path) ? [path] : Dir.glob("*.rb", base: path).map { File.join(path, it) }
    found.empty? ? abort("compare: no programs in #{path}") : programs.concat(found.map { File.expand_path(it) })
  end
end
