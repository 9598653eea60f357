# What every generated program may use. `start` gives each a fresh state, since many share one process.
$VERBOSE = nil
LOG = []
KEPT = []
LIST = []
TABLE = {}
TEXT = +""

class Spent < Exception; end

class Base
  def initialize(*, **) = nil
  def m0(*all, **keywords) = [all, keywords]
  def m1(*all, **) = block_given? ? yield(*all) : all
  def m2(*) = @x
  def x = @x
  def inspect = self.class.name
  alias to_s inspect

  def x=(value)
    @x = value
  end
end

def start
  LOG.clear
  KEPT.replace([-> {}, -> {}])
  LIST.replace([1, 2, 3])
  TABLE.replace({ a: 1 })
  TEXT.replace("héllo")
end

def tick = ($ticks += 1) > 40 ? raise(Spent) : $ticks
def int(value) = Integer === value ? value % 1000 : 1
def str(value) = String === value && value.size < 300 ? value : show(value, 1)[0, 40]
def list(value) = Array === value && value.size < 30 ? value : [value]
def log(value) = (LOG << show(value); value)

# After a `super` with `...`, Ruby may word a missing method as if it were a missing `super`.
def message(error) = error.message.gsub(/0x\h+/, "").sub("super: no superclass method", "undefined method")

def show(value, depth = 3)
  inner = ->(parts) { depth == 0 ? "..." : parts.first(8).map { show(it, depth - 1) }.join(", ") }
  case value
  when Array then "[#{inner[value]}]"
  when Hash then "{#{inner[value.flatten]}}"
  when Struct, Data then "#{value.class}(#{inner[value.to_h.values]})"
  when Base then "#{value.class}(#{inner[value.instance_variables.sort.map { value.instance_variable_get(it) }]})"
  when NoMatchingPatternError, FrozenError, Proc, Method then value.class.name
  when Exception then "#{value.class}: #{message(value)} < #{value.cause.class}"
  when Module then value.name.to_s
  else value.inspect
  end.dup
end

def note
  $ticks = 0
  log(yield)
rescue StandardError, Spent => e
  log(e)
end
