# Coverage counts the lines, branches and methods of what is loaded once it has started, hot code too.
require "coverage"

SOURCE = <<~RUBY
  class Grader
    def grade(score)
      return :none unless score

      if score > 90
        puts "top" if score > 1000
        :high
      elsif score > 50
        score&.zero? ? :odd : :middle
      else
        score += 25 while score < 40
        :low
      end
    end

    def kind(value)
      case value
      when Integer then value.abs
      when String then value.size
      end
    end

    def shape(value)
      case value
      in [first] then first.to_s
      else value.to_s
      end
    end

    def rename(target) = target&.name = "new"
    def self.unused(count)
      count.times do |index|
        puts index
      end
    end
    define_method(:twice) { |number| number * 2 }
  end
RUBY
PATH = File.join(ENV.fetch("TMPDIR", "/tmp"), "coverage_#{$$}.rb")
File.write(PATH, SOURCE)
at_exit { File.delete(PATH) }

def measure(modes)
  Object.send(:remove_const, :Grader) if defined?(Grader)
  Coverage.start(modes)
  load PATH
  yield Grader.new
  Coverage.result.fetch(PATH)
end

report = measure(lines: true, branches: true, methods: true) do |grader|
  3000.times { grader.grade(it % 100) }
  [grader.grade(nil), grader.kind(1), grader.kind(nil), grader.shape([1]), grader.rename(nil), grader.twice(2)]
end
p report[:lines]
report[:branches].each { p it }
report[:methods].map(&:inspect).sort.each { puts it }

p(measure(oneshot_lines: true) { |grader| 2.times { grader.kind("a") } })
p Coverage.line_stub(PATH)

lines = measure(lines: true) do |grader|
  Coverage.suspend
  grader.kind(1)
  p [Coverage.state, Coverage.running?]
  Coverage.resume
  grader.kind("a")
  p Coverage.result(stop: false, clear: true).fetch(PATH)[:lines][16, 3]
  grader.kind(1)
end
p lines[:lines][16, 3]

Coverage.start(lines: true, eval: true)
2.times { eval("one = 1\nputs one if one > 1\n", binding, "template.erb", 1) }
p Coverage.result["template.erb"]

%i[result resume suspend].each do |name|
  Coverage.public_send(name)
rescue RuntimeError => e
  puts e.message
end
