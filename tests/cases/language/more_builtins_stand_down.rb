# Shortcuts for methods that are seldom replaced stand down too, in code that is already warm.
def frozen = "text".freeze
def missing = {}[:key]
def extremes = [[2, 1, 3].min, [2.0, 1.0].max, [2, 1].sort_by { it }, [2, 1].max_by { it }]
def asks = block_given? ? :block : :none
def total = [1, 2].inject(:+)

def rescued
  raise "x"
rescue
  :rescued
end

def all = [frozen, missing, extremes, asks, total, [:a].include?(:b)]
3.times { all }
p all, rescued

class String; def freeze = :replaced; end
class Hash; def default(key = nil) = [:default, key]; end
[Integer, Float].each { it.define_method(:<=>) { |other| self < other ? 1 : self > other ? -1 : 0 } }
def block_given? = true
class Symbol; def ==(_) = true; end
class Integer; def +(_) = 0; end
p all

def StandardError.===(_) = false
begin
  p rescued
rescue Exception
  p :passed_through
end
