def attempt
  yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

module Helpers
  def shout = whisper.upcase
end

module Loud
  refine String do
    import_methods Helpers
    def whisper = "(#{self})"
    def size = super * 10
  end

  refine Integer do
    def +(other) = "#{self} plus #{other}"
    def twice = to_s.whisper * 2
  end

  refine(Comparable) { def small? = self < 5 }
  refine(Array) { def to_s = "a list" }
end

def before(text) = text.size
attempt { "a".whisper }

using Loud

def after(text) = text.size
p before("abc"), after("abc"), 1 + 2, 3.twice, "hey".shout, 2.5.small?, "#{[1]}"
p "a".send(:whisper), %w[a b].map(&:whisper), "a".method(:whisper).call, eval("'b'.whisper")
p Module.used_modules, Loud.refinements.map(&:target), Loud.refinements.first

class Own < String
  def whisper = "own"
end
p [Own.new("x"), "y", Own.new("z")].map { _1.whisper }

module Louder
  refine(String) { def whisper = "[#{super}]" }
end

class Scoped
  using Louder
  def call = "in".whisper
end
p Scoped.new.call, "out".whisper
attempt { def late = using(Loud); late }
attempt { Module.new { def self.late = using(Loud) }.late }
