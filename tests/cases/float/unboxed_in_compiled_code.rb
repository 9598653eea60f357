# An unboxed float that is the receiver or an operand of an instruction that compiled code leaves to the interpreter.
class Float
  def with(**) = self
  def by_way_of(options) = with(**options)
  def kind_of_with = defined?(with)
end

def merged(number)
  [({ **Math.sqrt(number) } rescue $!.class), ("#{number}" rescue nil), ([1] rescue nil)].first
end

p((1..3000).count { (it * 0.5).by_way_of({}) == it * 0.5 })
p((1..3000).map { (it * 0.5).kind_of_with }.uniq)
p((1..3000).map { merged(it) }.uniq)
