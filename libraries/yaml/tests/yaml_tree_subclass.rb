require "stringio"
require "yaml"

class PlainTree < Psych::Visitors::YAMLTree
  def visit_String(text) = text == "=" ? @emitter.scalar(text, nil, nil, false, true, Psych::Nodes::Scalar::SINGLE_QUOTED) : super
  def visit_Hash(hash) = super(hash.compact)
  def register(_object, _node) = nil
end

shared = [1]
tree = PlainTree.create
tree << { "a" => shared, "b" => shared, "c" => nil, "d" => "=", "e" => Time.utc(2020, 1, 2) }
Psych::Visitors::Emitter.new(out = StringIO.new).accept(tree.tree)
puts out.string
