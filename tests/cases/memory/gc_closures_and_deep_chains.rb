# Captured locals stay shared between a running frame and its closures across compaction,
# and very long chains of objects are collected and compacted without exhausting a stack.
def keep(&block) = block
def relay(&block) = keep(&block)

def captured_late
  total = "a"
  readers = []
  3.times do |i|
    own = "own#{i}"
    1.times { readers << relay { "#{total}/#{own}" } if i > 0 }
    GC.compact
    total += i.to_s
    own += "!"
  end
  total += "z"
  readers
end

def written_from_inside
  count = 0
  bump = keep { count += 1; GC.compact; count }
  [count, bump.call, count + bump.call, count]
end

def loop_variables
  from_while = []
  i = 0
  from_while << -> { i } while (i += 1) <= 3
  [from_while, (1..3).map { |n| -> { n } }].map { it.map(&:call) }
end

readers = captured_late
GC.compact
puts "captured late: #{readers.map(&:call)}"
puts "written from inside: #{written_from_inside}"
puts "loop variables: #{loop_variables}"

class Link
  attr_reader :rest
  def initialize(rest) = @rest = rest
end

def walk(label, length, link, step)
  head = nil
  length.times { head = link.call(head) }
  GC.start
  GC.compact
  count = 0
  (count += 1; head = step.call(head)) while head
  puts "chain of #{label}: #{count}"
end

walk "objects", 300_000, ->(rest) { Link.new(rest) }, :rest.to_proc
walk "arrays", 200_000, ->(rest) { [0, rest] }, :last.to_proc
walk "hashes", 100_000, ->(rest) { { rest: } }, ->(hash) { hash[:rest] }
walk "closures", 100_000, ->(rest) { -> { rest } }, :call.to_proc

# gc-stress: 4999
# switches: all
