# A statement counts on the line of the part that runs first, and code that can never run has no lines.
require "coverage"
require "tmpdir"
$stdout.sync = true

def cover(source, **modes)
  Dir.mktmpdir do |folder|
    File.write("#{folder}/covered.rb", source)
    Coverage.start(**modes)
    load "#{folder}/covered.rb"
    yield if block_given?
    Coverage.result.values.first.values.first
  end
end

p cover(<<~RUBY, lines: true)
  text =
    1.to_s
  table = {
    text: text
  }
  fixed = {
    one: 1, two: 2,
    text: text
  }
  list = [
    table, fixed
  ]
  value = begin
    list.size
  end
  case
  when value > 5 then 1
  end
  if false
    value.to_s
  elsif value
    value.to_s
  end
  unless nil
    value.to_s
  else
    value.to_s
  end
  while (item = list.shift)
    item.size
  end
  if value.odd? ||
     (value.even? && value > 0)
    value.to_s
  end
RUBY

p cover(<<~RUBY, branches: true).keys
  box = Struct.new(:size).new(1)
  box&.size += 1
  box&.size = 3
  box&.then do
    1
  end
RUBY

puts cover(<<~RUBY, methods: true).map(&:inspect).sort
  module Loud
    def speak = super
  end
  class Speaker
    prepend Loud
    def speak = 1
    %w[hum sing].each { |name| define_method(name) { name } }
  end
  Speaker.new.hum
RUBY

cover("def work\n  1.to_s\nend\nwork\nwork\n", lines: true) do
  Process.wait(fork { work && p(Coverage.result.values) && exit!(0) })
end
