require "pp" # rubocop:disable Lint/RedundantRequireStatement
ENV["COLUMNS"] = "80"

class Tree
  def initialize(name, *children)
    @name, @children = name, children
  end

  def pretty_print(printer)
    printer.group(2, "(#{@name}", ")") { @children.each { |child| printer.breakable; printer.pp(child) } }
  end
end

Point = Struct.new(:x, :y)
Size = Data.define(:width, :height)
tree = Tree.new("root", Tree.new("left", *1..12), Tree.new("right", "text" * 9, :symbol, { key: [nil] * 9 }))
[79, 40, 10].each { |width| PP.pp(tree, $stdout, width) }
pp({ list: (1..30).to_a, "nested" => { point: Point.new("x" * 40, "y" * 40) }, "a b": Size.new(1..2, Set.new(1..40)) })
pp "one\ntwo\n" * 12, 1, []
cycle = [1]
cycle << cycle << { self: cycle }
p cycle.pretty_inspect, PP.singleline_pp(tree, +"")
puts PrettyPrint.format(+"", 20) { |q| q.group { %w[words fill each line before the next one starts].each { q.text _1; q.fill_breakable } } }

pp(/(?<key>\w+)=(?<value>.*)/.match("name=#{"v" * 70}"), /(a)(b)?/.match("a"))
