# The same string, evaluated again, sees its own scope, place and warnings, and makes its own objects.
def in_method(x) = eval("x + 1")
def without_local = eval("x + 1")
def x = 40
p [in_method(1), without_local, in_method(2), without_local]

scope = binding
p Array.new(3) { scope.eval("total = (total || 0) + 1") }
p Array.new(2) { binding.eval("fresh = (fresh || 0) + 1") }
p [3, 4, 3].map { |line| eval("[__FILE__, __LINE__]", scope, "file#{line % 2}", line) }
p %w[UTF-8 BINARY UTF-8].map { |name| scope.eval("''.encoding".dup.force_encoding(name)) }
p Array.new(3) { |_round| eval("/\#{_round}/o") }

classes = Array.new(2) { |round| Class.new { const_set(:N, round) } }
classes.each { |owner| owner.class_eval("def n = N") }
p classes.map { it.new.n }

def Warning.warn(message, **) = print(message[/warning: .*/], "\n")
2.times { eval("{ a: 1, a: 2 }") }
