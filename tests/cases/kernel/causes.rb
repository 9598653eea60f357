# Causes form chains and never rings.
def caught = (yield rescue $!)
first = caught { raise "first" }
last = 500.times.inject(first) { |cause, _| caught { raise "next", cause: cause } }
p caught { raise first, cause: last }.message

begin
  raise last
rescue
  p caught { raise first }.cause
end
p Enumerator.produce(last, &:cause).take_while(&:itself).size

unasked = caught { begin; raise "low"; rescue; raise "high", cause: nil; end }
p caught { begin; raise "other"; rescue; raise unasked; end }.cause
