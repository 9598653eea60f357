# Objects, reflection, exceptions, threads and files.
require "monitor"

class Sample
  include Comparable
  LIMIT = 3
  attr_reader :size

  def initialize(size) = (@size = size; @name = "sample")
  def <=>(other) = size <=> other.size
  def method_missing(name, *) = name == :ghost ? size : super
  def respond_to_missing?(name, _) = name == :ghost
end

sample = Sample.new(1)
twice = ->(x) { x * 2 }
each_call "Object",
          "dup and clone" => ->(_) { sample.dup.clone.size },
          "Comparable" => ->(i) { Sample.new(i) > sample },
          "instance_variable_get" => ->(i) { sample.instance_variable_set(:@name, i) && sample.instance_variable_get("@size") },
          "instance_variables" => ->(_) { sample.instance_variables },
          "public_send" => ->(_) { sample.public_send(:size) + sample.send("size") },
          "method_missing" => ->(_) { sample.respond_to?(:ghost) && sample.ghost },
          "method and call" => ->(_) { sample.method(:size).call },
          "instance_eval" => ->(_) { sample.instance_eval { @size } },
          "extend" => ->(_) { Object.new.extend(Enumerable).class },
          "define_singleton_method" => ->(i) { Object.new.tap { it.define_singleton_method(:size) { i } }.size },
          "Class.new" => ->(_) { Class.new(Sample) { def extra = 1 }.superclass },
          "const_get" => ->(_) { Sample.const_get(:LIMIT) + Object.const_get("Sample::LIMIT") },
          "ancestors and name" => ->(_) { Sample.ancestors.first.name },
          "object_id" => ->(_) { Object.new.object_id.class },
          "inspect" => ->(_) { sample.inspect.class },
          "curry and >>" => ->(i) { (twice >> twice).call(i) + ->(x, y) { x + y }.curry[i][1] },
          "Array()" => ->(i) { Array(i) + Array(nil) + Array([i]) },
          "raise" => ->(_) { raise ArgumentError, "bad" rescue $!.message },
          "catch" => ->(i) { catch(:done) { throw :done, i } },
          "loop" => ->(i) { loop { break i } },
          "ENV" => ->(_) { ENV.fetch("NO_SUCH_VARIABLE", "none") },
          "clock_gettime" => ->(_) { Process.clock_gettime(Process::CLOCK_MONOTONIC).class }

on "Removing", ->(size) { Array.new(size) { :"Name#{it}" } },
   "constants" => ->(names) { Module.new.then { |m| names.each { m.const_set(it, 1) }.each { m.send(:remove_const, it) } } }

mutex = Mutex.new
monitor = Monitor.new
queue = Queue.new
each_call "Thread",
          "Mutex" => ->(i) { mutex.synchronize { i } },
          "Monitor" => ->(i) { monitor.synchronize { monitor.synchronize { i } } },
          "Queue" => ->(i) { (queue << i).pop },
          "locals" => ->(i) { (Thread.current[:count] = i) + Thread.current[:count] },
          "variables" => ->(i) { Thread.current.thread_variable_set(:count, i) + Thread.current.thread_variable_get(:count) },
          "Fiber storage" => ->(i) { (Fiber[:count] = i) + Fiber[:count] },
          "Fiber.new" => ->(i) { Fiber.new { Fiber.yield i }.then { it.resume + it.resume(1) } }

null = File.open(File::NULL, "w")
each_call "File",
          "join and basename" => ->(i) { File.basename(File.join("a", "b", "c#{i}.rb"), ".rb") },
          "dirname and extname" => ->(_) { File.dirname("/a/b/c.rb") + File.extname("/a/b/c.rb") },
          "expand_path" => ->(_) { File.expand_path("../c", "/a/b") },
          "fnmatch?" => ->(_) { File.fnmatch?("**/*.rb", "a/b/c.rb", File::FNM_PATHNAME) },
          "exist?" => ->(_) { File.exist?(__FILE__) },
          "readlines" => ->(i) { File.readlines(__FILE__).size if i % 20 == 0 },
          "puts and printf" => ->(i) { null.puts(i, "text") || null.printf("%d\n", i) },
          "Pathname" => ->(i) { (Pathname.new("/a/b") + "c#{i}.rb").basename.to_s }
