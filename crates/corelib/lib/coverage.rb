# frozen_string_literal: true

# Counts how often each line, branch and method runs, in the files that are loaded once it is set up.
module Coverage
  MODES = %i[lines oneshot_lines branches methods eval].freeze
  CONSTRUCTS = %i[if unless case while until &.].freeze
  BODIES = %i[def block].freeze
  DEFINERS = %i[define_method define_singleton_method].freeze

  Point = Data.define(:kind, :name, :count, :span) do
    def line = span.first
  end

  # A file, or a string that was evaluated under its name.
  Source = Data.define(:unit, :file, :last_line, :is_eval, :points)

  private_constant :MODES, :CONSTRUCTS, :BODIES, :DEFINERS, :Point, :Source

  @state = :idle

  class << self
    attr_reader :state

    def running? = @state == :running

    def supported?(mode)
      raise TypeError, "wrong argument type #{mode.class} (expected Symbol)" unless Symbol === mode

      MODES.include?(mode)
    end

    def setup(options = (is_plain = true))
      raise "coverage measurement is already setup" unless @state == :idle

      @modes = is_plain ? [:lines] : modes_in(options)
      @is_plain = is_plain
      want(@modes.intersect?(%i[lines oneshot_lines]), *%i[branches methods eval].map { @modes.include?(it) })
      @state = :suspended
      nil
    end

    def start(...)
      setup(...)
      resume
    end

    def resume
      raise "coverage measurement is not set up yet" if @state == :idle
      raise "coverage measurement is already running" if running?

      @state = :running
      run(true)
    end

    def suspend
      raise "coverage measurement is not running" unless running?

      @state = :suspended
      run(false)
    end

    def peek_result
      raise "coverage measurement is not enabled" if @state == :idle

      bodies = @modes.include?(:methods) ? defined_methods : {}
      sources_by_file.to_h { |file, parts| [file, @is_plain ? line_counts(parts) : report(parts, bodies[file])] }.freeze
    end

    def result(options = { stop: true, clear: true })
      counts = peek_result
      stops, clears = as_hash(options).values_at(:stop, :clear)
      warn("stop implies clear", uplevel: 1) if stops && !clears
      clear(!@modes.include?(:oneshot_lines)) if stops || clears
      finish if stops
      counts
    end

    # What the lines of a file would be counted as, had it been loaded and never run.
    def line_stub(file)
      text = File.binread(file)
      stub = Array.new(text.lines.size)
      lines_in(text, file.to_s).each { stub[it - 1] = 0 }
      stub
    end

    private

    def finish
      run(false)
      want(false, false, false, false)
      @state = :idle
    end

    def as_hash(options)
      Hash.try_convert(options) || raise(TypeError, "no implicit conversion of #{options.class} into Hash")
    end

    def modes_in(options)
      return %i[lines branches methods eval] if options == :all

      modes = as_hash(options).slice(*MODES).select { |_, is_on| is_on }.keys
      raise "cannot enable lines and oneshot_lines simultaneously" if (%i[lines oneshot_lines] - modes).empty?

      modes
    end

    # A file that is loaded again starts afresh, and an `eval` adds to what its file has.
    def sources_by_file
      sources.each_with_object({}) do |(*facts, rows), files|
        source = Source.new(*facts, rows.map { |kind, name, count, *span| Point.new(kind, name, count, span) })
        source.is_eval ? (files[source.file] ||= []) << source : files[source.file] = [source]
      end
    end

    def report(parts, methods)
      report = {}
      report[:lines] = line_counts(parts) if @modes.include?(:lines)
      report[:oneshot_lines] = lines_reached(parts) if @modes.include?(:oneshot_lines)
      report[:branches] = branch_counts(parts) if @modes.include?(:branches)
      report[:methods] = uncalled(parts, methods || []).merge(call_counts(parts)) if @modes.include?(:methods)
      report
    end

    def line_counts(parts)
      counts = Array.new([parts.map(&:last_line).max, 0].max)
      parts.each do |part|
        # Compiling a line again, as a second `eval` does, starts its count afresh.
        by_line = part.points.select { it.kind == :line && it.line > 0 }.group_by(&:line)
        by_line.each { |line, points| counts[line - 1] = points.sum(&:count) }
      end
      counts
    end

    def lines_reached(parts)
      by_unit = parts.to_h { [it.unit, it] }
      first_visits.filter_map { |unit, point| by_unit[unit]&.points&.at(point)&.line }
    end

    def branch_counts(parts)
      points = parts.flat_map(&:points).reject { it.kind == :line || BODIES.include?(it.kind) }
      numbered = points.each_with_index.map { |point, number| [[point.kind, number, *point.span], point.count] }
      numbered.slice_before { |(kind), _| CONSTRUCTS.include?(kind) }.to_h { |(construct), *arms| [construct, arms.to_h] }
    end

    def call_counts(parts)
      by_unit = parts.to_h { [it.unit, it] }
      calls.each_with_object(Hash.new(0)) do |(owner, counts), all|
        counts.each do |(unit, point, name), count|
          all[[owner, name, *by_unit[unit].points[point].span]] += count if by_unit.key?(unit)
        end
      end
    end

    def uncalled(parts, methods)
      bodies = parts.flat_map(&:points).select { BODIES.include?(it.kind) }.group_by(&:line)
      methods.each_with_object({}) do |(owner, name, line), all|
        candidates = bodies.fetch(line, [])
        blocks = candidates.select { it.kind == :block }
        body = (candidates - blocks).find { it.name == name } || blocks.find { DEFINERS.include?(it.name) } || blocks.first
        all[[owner, name, *body.span]] = 0 if body
      end
    end

    # The owner, name and line of each method, by its file.
    def defined_methods
      ask = ->(owner, question, *arguments) { Module.instance_method(question).bind_call(owner, *arguments) }
      ObjectSpace.each_object(Module).each_with_object({}) do |owner, files|
        (ask[owner, :instance_methods, false] + ask[owner, :private_instance_methods, false]).each do |name|
          method = ask[owner, :instance_method, name]
          method = method.super_method until method.nil? || method.owner.equal?(owner)
          file, line = method&.source_location
          (files[file] ||= []) << [owner, name, line] if file && method.original_name == name
        end
      end
    end
  end
end
