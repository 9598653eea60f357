# A single `...` site passes on exactly what each caller gave it, whatever the previous
# caller gave, and can be used twice or after its method has returned.
def target(*args, **options) = [args, options, block_given? ? yield : nil]
def forward(...) = target(...)
def leading(first, ...) = target(:lead, first, ...)
def twice(...) = [spoil(...), target(...)]
def later(...) = -> { target(...) }
def by_name(...) = send(...)

def spoil(*args, **options)
  args.clear
  options.clear
  :spoiled
end

def strict(a, b:) = [a, b]
def to_strict(...) = strict(...)

list = [1, 2]
options = { k: 1 }
calls = {
  "nothing" => -> { forward },
  "positional" => -> { forward(1, 2) },
  "keywords" => -> { forward(1, k: 2) },
  "other keyword" => -> { forward(1, j: 2) },
  "braced hash" => -> { forward(1, { k: 2 }) },
  "splats" => -> { forward(*list, 3, **options) },
  "empty splats" => -> { forward(*[], **{}) },
  "block" => -> { forward { :block } },
  "many" => -> { forward(*1..500)[0].sum },
  "leading" => -> { leading(*list, k: 3) },
  "twice" => -> { twice(*list, **options) },
  "send" => -> { by_name(:target, 1, k: 2) { :sent } },
  "strict" => -> { to_strict(1, b: 2) },
  "strict, wrong" => -> { to_strict(1, { b: 2 }) rescue $!.message }
}

results = Hash.new { |hash, label| hash[label] = [] }
100.times { calls.each { |label, call| results[label] << call.call.inspect } }
results.each { |label, seen| puts "#{label}: #{seen.uniq.join(" | ")}" }
puts "caller's values: #{list} #{options}"

saved = Array.new(3) { |i| later("arg#{i}", k: "key#{i}") { "block#{i}" } }
GC.compact
puts "after returning: #{saved.map(&:call)}"

# gc-stress: 1
# switches: all
