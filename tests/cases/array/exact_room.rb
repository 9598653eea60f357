# An array whose length is known beforehand takes no more memory than a copy of it does.
require "objspace"

def snug?(array) = ObjectSpace.memsize_of(array) <= ObjectSpace.memsize_of(array + [])

[1, 5, 13, 79, 300, 5000].each do |count|
  made = [Array.new(count) { it }, Array.new(count, 0), Array.new(count).map { it }]
  p [count, made.map(&:size).uniq, made.all? { snug?(it) }]
end

class Labelled < Array
  attr_reader :label
  def initialize(size, label:, &) = (super(size, &); @label = label)
end

p Labelled.new(2, label: :l) { it + 1 }.then { [it.class, it, it.label] }
p Array.new(3) { break :left if it == 1 }
