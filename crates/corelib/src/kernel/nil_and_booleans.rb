# `nil`, `true` and `false`. Their `to_s` is native, since it returns one frozen string.
class NilClass
  def to_a = []
  def to_h = {}
  def to_i = 0
  def to_f = 0.0
  def nil? = true
  def &(other) = false
  def =~(other) = nil
  def |(other) = other ? true : false
  alias ^ |
end

class TrueClass
  def &(other) = other ? true : false
  def |(other) = true
  def ^(other) = other ? false : true
  def ! = false
end

class FalseClass
  def &(other) = false
  def |(other) = other ? true : false
  alias ^ |
  def ! = true
end
