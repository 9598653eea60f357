require "prism"

def failing_node
  yield
rescue StandardError => e
  location = e.backtrace_locations.find { _1.path == __FILE__ }
  id = RubyVM::AbstractSyntaxTree.node_id_for_backtrace_location(location)
  puts Prism.parse_file(__FILE__).value.breadth_first_search { _1.node_id == id }.slice
end

def pair(left, right) = [left, right]

data = { a: { b: nil } }
failing_node { data[:a][:b][:c][:d] }
failing_node { data.size + data[:x].size + data.size }
failing_node { 1 if data.keys.first.frist }
failing_node { [data.size + nil, data.size + 1] }
failing_node { [Float::NAN, Float::Missing] }
failing_node { data[:a][:b] += 1 }
failing_node { pair(1) }
failing_node do
  data.keys
      .map(&:to_s)
      .frist
      .last
end

p RubyVM::InstructionSequence.compile("1 + 2").eval
begin
  RubyVM::InstructionSequence.compile("def a", nil, nil, 3)
rescue SyntaxError => e
  p e.message.include?("unexpected end-of-input")
end
block = proc { data.size }
code = RubyVM::InstructionSequence.of(block)
p code.absolute_path == File.realpath(__FILE__), code.to_a[4][:code_location], RubyVM::InstructionSequence.of(method(:puts))
