# Wording an unknown keyword runs its `inspect` while the callee's locals have no values yet.
class Key
  alias inspect binding
  public :inspect
end

class Binding
  def to_s = ($taken = self; "key")
end

def callee(known: 1) = (a = b = c = d = e = f = g = h = i = j = k = l = m = n = known)

GC.start
begin
  callee(Key.new => 1)
rescue ArgumentError => error
  p error.class
end
GC.start
p $taken.local_variables.include?(:n)

# gc-stress: 1
