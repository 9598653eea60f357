# The input is what `Marshal.dump` might have written. Whatever loads is then used, as it may be only half made.
require "date"
require "stringio"

Pair = Struct.new(:a, :b)
Spot = Data.define(:x)
class List < Array; end
class Text < String; end
class Table < Hash; end
module Mark; end

class Plain
  def initialize(value) = (@value = value)
end

class Dumped < Plain
  def marshal_dump = @value
  def marshal_load(value) = (@value = value)
end

class Packed < Plain
  def self._load(text) = new(text)
  def _dump(_depth) = @value.to_s
end

def exercise(bytes)
  [attempt { use(Marshal.load(bytes)) }, attempt { Marshal.load(StringIO.new(bytes), :itself.to_proc, freeze: true).class }]
end

def use(value)
  copy = attempt { Marshal.load(Marshal.dump(value)) }
  attempt_each(%i[hash to_s dup]) { |name| value.public_send(name) }
  [attempt { value.inspect }, attempt { value == copy }]
end
