# Measures a small language in the functional style: Data nodes, pattern matching, closures and parser combinators.

Num = Data.define(:value)
Var = Data.define(:name)
Op = Data.define(:operator, :left, :right)
Let = Data.define(:name, :bound, :body)

token = ->(test) { ->(tokens, at) { [tokens[at], at + 1] if test === tokens[at] } }
either = ->(*parsers) { ->(tokens, at) { parsers.lazy.filter_map { it.(tokens, at) }.first } }
sequence = lambda do |*parsers, &build|
  lambda do |tokens, at|
    values = parsers.map { |parser| parser.(tokens, at)&.then { |value, after| at = after; value } or break }
    [build.(*values), at] if values
  end
end

expression = nil
nested = ->(tokens, at) { expression.(tokens, at) }
expression = either.(
  sequence.(token.(/\A\d/)) { Num.new(Integer(it)) },
  sequence.(token.("let"), token.(/\A[a-z]\z/), nested, nested) { |_, name, bound, body| Let.new(name.to_sym, bound, body) },
  sequence.(token.(/\A[a-z]\z/)) { Var.new(it.to_sym) },
  sequence.(token.(/\A[-+*]/), nested, nested) { |operator, left, right| Op.new(operator.to_sym, left, right) }
)

def simplify(node)
  case node
  in Op(operator: :+, left: Num(0), right:) then simplify(right)
  in Op(operator: :*, left:, right: Num(1)) then simplify(left)
  in Op(left:, right:) then node.with(left: simplify(left), right: simplify(right))
  in Let[name, bound, body] then Let.new(name, simplify(bound), simplify(body))
  else node
  end
end

def evaluate(node, scope)
  case node
  in Num(value) then value
  in Var(name) then scope.fetch(name)
  in Op(operator, left, right) then evaluate(left, scope).send(operator, evaluate(right, scope)) % 10_007
  in Let(name:, bound:, body:) then evaluate(body, { **scope, name => evaluate(bound, scope) })
  end
end

def source(depth, random)
  return [random.rand(3).to_s, "x", "y"].sample(random:) if depth.zero?

  "#{["+", "-", "*", "let y"].sample(random:)} #{source(depth - 1, random)} #{source(depth - 1, random)}"
end

random = Random.new(1)
total = (120 * Float(ARGV[0] || 1)).ceil.times.sum do
  tree, = expression.(source(7, random).split, 0)
  simple = simplify(tree)
  (1..10).sum { evaluate(simple, { x: it, y: 2 }) }
end
puts total
