# Equal frozen literals are one object wherever they are written, before and after collections.
def literal(text) = eval("# frozen_string_literal: true\n#{text.inspect}")

kept = literal("kept")
200.times { literal("dropped #{it}") }
GC.start
GC.compact
p kept.equal?(literal("kept")), kept.equal?("kept".freeze), kept.equal?(-"kept"), literal("dropped 7")
p kept.equal?(-"kept".b), (-"kept".b).encoding
