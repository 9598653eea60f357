# What const_missing returns need not be what it stores, and only the stored value is kept alive.
def Object.const_missing(name)
  const_set(name, "stored")
  "returned" * 3
end

def read = Missing

puts read.size
GC.start(full_mark: false)
Array.new(1000) { [1.5, 2] }
p read

# gc-stress: 1
