# One `new` site builds subclasses of core classes with the right kind of storage,
# even when their initialize only assigns ivars and never calls super.
module Tagged
  attr_reader :tag
  def initialize(tag) = @tag = tag
end

class Text < String; include Tagged; end
class List < Array; include Tagged; end
class Table < Hash; include Tagged; end
class Failure < StandardError; include Tagged; end
class Record < Struct.new(:a, :b); include Tagged; end
class Plain; include Tagged; end

def build(klass) = klass.new(:t)

200.times { build(Plain) }
text, list, table, failure, record = Array.new(40) { [Text, List, Table, Failure, Record].map { build(it) } }.last
text << "x" * 300
list.concat([*1..100])
20.times { |i| table[i] = i }
record.b = 2
GC.start
puts "String: #{text.class} #{text.size} #{text.tag} slice is #{text[0, 5].class}"
puts "Array: #{list.class} #{list.sum} #{list.tag} slice is #{list[0, 5].class}"
puts "Hash: #{table.class} #{table.size} #{table.tag} default #{table[:none].inspect}"
puts "Exception: #{failure.message} #{failure.tag}"
puts "Struct: #{record.inspect} #{record.tag}"

class Padded < String
  def initialize(text, width:) = super(text.ljust(@width = width, "."))
end

class Squares < Array
  def initialize(count) = super(count) { |i| i * i }
end

class Counts < Hash
  def initialize = super { |hash, key| hash[key] = key.size }
end

class NotFound < KeyError
  def initialize(name = "nothing") = super("#{name} not found", key: name)
end

Options = Struct.new(:host, :port)
Size = Data.define(:w, :h) { def initialize(w:, h: w) = super }

def report(label) = puts("#{label}: #{Array.new(100) { yield.inspect }.uniq.join(" | ")}")

report("super into String") { Padded.new("ab", width: 6) }
report("super into Array") { Squares.new(5) }
report("super into Hash") { Counts.new.tap { it["four"] } }
report("raise with a class") { raise NotFound, "page" rescue [$!.message, $!.key] }
report("Struct keywords") { Options.new(port: 80, host: "h") }
report("Data positional") { Size.new(3) }

# gc-stress: 1
# switches: all
