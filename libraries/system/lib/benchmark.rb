# frozen_string_literal: true

# Times blocks, and prints the times as a table.
module Benchmark
  CAPTION = "      user     system      total        real\n"
  FORMAT = "%10.6u %10.6y %10.6t %10.6r\n"

  # The times of one measurement, in seconds.
  class Tms
    CAPTION = Benchmark::CAPTION
    FORMAT = Benchmark::FORMAT
    FIELDS = { "n" => :label, "u" => :utime, "y" => :stime, "U" => :cutime, "Y" => :cstime, "t" => :total, "r" => :real }
             .freeze
    private_constant :FIELDS

    attr_reader :utime, :stime, :cutime, :cstime, :real, :label

    def initialize(utime = 0.0, stime = 0.0, cutime = 0.0, cstime = 0.0, real = 0.0, label = nil)
      @utime, @stime, @cutime, @cstime, @real = utime, stime, cutime, cstime, real
      @label = label.to_s
    end

    def total = utime + stime + cutime + cstime
    def to_a = [label, utime, stime, cutime, cstime, real]
    def to_h = { label:, utime:, stime:, cutime:, cstime:, real: }
    def to_s = format
    def add(&block) = self + Benchmark.measure(&block)

    def add!(&block)
      _, @utime, @stime, @cutime, @cstime, @real = add(&block).to_a
      self
    end

    %i[+ - * /].each do |operator|
      define_method(operator) do |other|
        operands = other.is_a?(Tms) ? other.to_a.drop(1) : [other] * 5
        Tms.new(*to_a.drop(1).zip(operands).map { |left, right| left.public_send(operator, right) })
      end
    end

    # `%u`, `%y`, `%U`, `%Y`, `%t` and `%r` are the times, and `%n` is the label.
    def format(template = nil, *arguments)
      filled = (template || FORMAT).gsub(/(%[-+.\d]*)([nuyUYtr])/) do
        flags, field = Regexp.last_match.captures
        text = "#{flags}#{field == "n" ? "s" : "f"}" % public_send(FIELDS[field])
        (field == "r" ? "(#{text})" : text).gsub("%", "%%")
      end
      filled % arguments
    end
  end

  # What `bm` yields: it measures and prints each item at once.
  class Report
    attr_reader :width, :format, :list

    def initialize(width = 0, format = nil)
      @width = width
      @format = format
      @list = []
    end

    def item(label = "", *, &block)
      @width = [@width, label.to_s.length].max
      Benchmark.measure(label, &block).tap { |times| @list << times }
    end
    alias report item
  end

  # What `bmbm` yields: it collects the items, to be run twice.
  class Job
    attr_reader :width, :list

    def initialize(width)
      @width = width
      @list = []
    end

    def item(label = "", &block)
      raise ArgumentError, "no block" unless block

      @width = [@width, label.to_s.length].max
      @list << [label.to_s, block]
      self
    end
    alias report item
  end

  module_function

  def realtime
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    yield
    Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
  end

  def ms(&block) = Benchmark.realtime(&block) * 1000

  def measure(label = "", &block)
    before = Process.times.to_a
    real = Benchmark.realtime(&block)
    Tms.new(*Process.times.to_a.zip(before).map { |now, earlier| now - earlier }, real, label)
  end

  def benchmark(caption = "", label_width = nil, format = nil, *labels)
    report = Report.new((label_width || 0) + 1, format || FORMAT)
    totals = yield report
    print " " * report.width, caption unless caption.empty?
    report.list.each { |times| print times.label.ljust(report.width), times.format(report.format) }
    (totals.is_a?(Array) ? totals.grep(Tms) : []).each do |times|
      print (labels.shift || times.label).ljust(report.width), times.format(report.format)
    end
    report.list
  end

  def bm(label_width = 0, *labels, &block) = Benchmark.benchmark(CAPTION, label_width, FORMAT, *labels, &block)

  def bmbm(width = 0)
    yield job = Job.new(width)
    width = job.width + 1
    run = lambda do |(label, block)|
      print label.ljust(width)
      GC.start
      Benchmark.measure(label, &block).tap { |times| print times }
    end
    puts "Rehearsal ".ljust(width + CAPTION.length, "-")
    total = job.list.sum(Tms.new, &run).format("total: %tsec")
    print " #{total}\n\n".rjust(width + CAPTION.length + 2, "-"), " " * width, CAPTION
    job.list.map(&run)
  end
end
