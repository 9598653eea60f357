# `&:name`, `&object` and patterns use the refinements of the code that they are written in, and no others.
module Plain
  def self.apply(&block) = [1].map(&block)
  def self.block = proc(&:to_s)
end

module Loud
  refine(Integer) { def to_s = "loud" }
  refine(String) { def to_proc = ->(_) { self } }
  refine(Array) { def deconstruct = [:refined] }
  refine(Hash) { def deconstruct_keys(_) = { refined: true } }
end
using Loud

p Plain.apply(&:to_s), [1].map(&Plain.block), [1].map(&:to_s), Plain.apply(&"text"), [1].map(&:succ)
p(([] in [:refined]), ({} in { refined: true }))
