# A copy of an old array that is changed and dropped leaves little for a major collection.
base = Array.new(2000) { "item #{_1}" }
base.dup
GC.start
before = GC.stat(:major_gc_count)
3000.times do
  copy = base.dup
  copy[0] = 1
  copy.dup
end
3000.times { base.dup[0] = "x" * 20_000 }
p GC.stat(:major_gc_count) - before < 20
