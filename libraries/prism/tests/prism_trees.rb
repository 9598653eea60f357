require "prism"

def statement(source) = Prism.parse(source).value.statements.body.first

puts statement("a&.b(1, 'x', *c, d: 2.5) { |e; f| e }").inspect
puts statement("while a do unless b then :c end end").inspect
puts statement("def self.m(a, b = 2, *c, d:, **e, &f) = super").inspect
p statement("def m((a, b), c = 1, *, d, e: 1, f:, **nil, &) end").parameters.signature
p %w[-0x1f 123456789012345678901234567890 -18446744073709551616 1.5r 2i 1e-3].map { statement(_1).value }
p statement("/a/mi").options, statement("<<A\nb\nA\n").heredoc?, statement("::A::B").full_name, statement("é = 1").name

call = statement("x.y  = [1,\n 'é', 3]")
p call.type, call.class.type, call.name, call.message, call.full_message_loc.slice, call.attribute_write?
p call.child_nodes.map { _1&.type }, call.comment_targets.size, call.class.fields.map(&:name)
three = call.breadth_first_search { _1 in Prism::IntegerNode[value: 3] }
p three.location, [three.start_line, three.start_column, three.start_character_column, three.end_offset]
p three.location.start_code_units_offset(Encoding::UTF_16LE), three.slice_lines, call.tunnel(2, 2).map(&:type)
p call.copy(name: :z).name, call === statement("x.y = [1, 'é', 3]"), call === statement("x.y = [1, 'é', 4]")

class Names < Prism::Visitor
  def visit_call_node(node)
    puts node.name
    super
  end
end
statement("a(b) { c + 1 }").accept(Names.new)

class Doubler < Prism::MutationCompiler
  def visit_integer_node(node) = node.copy(value: node.value * 2)
end
p statement("[1, [2]]").accept(Doubler.new) === statement("[2, [4]]")

listener = Object.new
def listener.on_def_node_enter(node) = puts("in #{node.name}")
def listener.on_def_node_leave(node) = puts("out #{node.name}")
dispatcher = Prism::Dispatcher.new
dispatcher.register(listener, :on_def_node_enter, :on_def_node_leave)
dispatcher.dispatch(statement("def a; def b; end; end"))

# A chain is deeper than any stack that reads it by recursion.
chain = statement("a#{".b" * 30_000}")
p Enumerator.produce(chain, &:receiver).take_while(&:itself).size
