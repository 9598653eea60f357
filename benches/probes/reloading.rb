# Resident KiB and compiled code while a Rails application is edited, reloaded and asked for pages. Both should stay flat.
#
#   inlay -r ./benches/probes/reloading.rb program_that_makes_requests.rb
#
# It turns reloading on, and from the first request on serves for `RELOADING_SECONDS`, at `RELOADING_LOAD` of one core.
# It edits the application's files, so give it a copy.
module Reloading
  SECONDS = Float(ENV.fetch("RELOADING_SECONDS", 1200))
  LOAD = Float(ENV.fetch("RELOADING_LOAD", 1))
  # Enough for the application's own methods and templates to be compiled before they are thrown away.
  REQUESTS_PER_EDIT = Integer(ENV.fetch("RELOADING_REQUESTS", 700))
  PATHS = ["/posts", "/posts.json", *(1..18).map { "/posts/#{it}" }].freeze
  REPORTS = 20

  class << self
    attr_reader :is_serving

    def serve
      @is_serving = true
      edits, started = 0, now
      puts "seconds   edits  requests  resident KiB  code KiB   modules"
      1.upto(REPORTS) do |report|
        paced { edit_and_ask(edits += 1) } while now - started < SECONDS * report / REPORTS
        GC.start
        figures = [now - started, edits, edits * REQUESTS_PER_EDIT, resident, code, ObjectSpace.each_object(Module).count]
        puts format("%7d %7d %9d %13d %9d %9d", *figures)
        $stdout.flush
      end
      exit
    end

    private

    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    def cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
    def resident = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i

    # What is resident of the executable mappings that are of no file.
    def code = File.read("/proc/self/smaps").scan(/ r-xp \h+ 00:00 0 *\n.*?^Rss: *(\d+)/m).sum { it[0].to_i }

    def paced
      started, cpu_before = now, cpu
      yield
      sleep [((cpu - cpu_before) / LOAD) - (now - started), 0].max
    end

    def edit_and_ask(edit)
      mark("app/models/post.rb", "class Post; def edit_#{edit} = #{edit}; end # EDIT")
      mark("app/views/posts/show.html.erb", "edit <%= @post.edit_#{edit} %> # EDIT")
      raise "edit #{edit} was not loaded" unless get("/posts/1").include?("edit #{edit}")

      PATHS.cycle.first(REQUESTS_PER_EDIT - 1).each { get(it) }
    end

    # Puts `line` at the end of a file, in place of the last edit.
    def mark(path, line)
      file = Rails.root.join(path)
      file.write("#{file.readlines.grep_v(/# EDIT/).join}#{line}\n")
    end

    def get(path)
      status, _, body = Rails.application.call(Rack::MockRequest.env_for("https://localhost#{path}"))
      raise "#{path} answered #{status}" unless status == 200

      body.enum_for(:each).to_a.join
    ensure
      body&.close
    end
  end

  def initialize!(...)
    self.class.initializer("reloading", after: :load_environment_hook, group: :all) do
      # As in development. Rails itself keeps every copy of its engines' models, which only eager loading would make.
      config.enable_reloading, config.eager_load = true, false
    end
    super
  end

  def call(env) = Reloading.is_serving ? super : Reloading.serve
end

# Rails is not loaded yet, so this waits for its class.
module Rails
  def self.const_added(name)
    Application.prepend(Reloading) if name == :Application
  end
end
