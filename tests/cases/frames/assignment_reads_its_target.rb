# A local being assigned keeps its old value until the whole right-hand side is done,
# and an operand already read is not affected by a later assignment in the same expression.
ROUTES = { home: { get: :index }, about: nil }

def both(key) = key = ROUTES[key] && ROUTES[key][:get]
def either(key) = key = ROUTES[key] || key
def in_array(x) = x = [x + 1, x, [x]]
def in_hash(x) = x = { a: x + 1, b: x }
def in_string(x) = x = "#{x + 1}-#{x}"
def in_range(x) = x = (x - 1)..x
def in_branch(x) = x = (x > 0 ? x - 10 : x) + x
def in_case(x) = x = case x + 1 when x then :same else x end
def in_block(x) = x = [10, 20].map { it + x }
def left_operand(x) = x + (x = 10) + x
def receiver_first(x) = x.concat(x = ["b"], x)
def changed_by_block(x) = x + [1].sum { x = 50 } + x
def compound(x) = x += (x = 7)
def swap(a, b) = (a, b = b, a + b; [a, b])
def index_first(list, i) = (list[i] = (i += 1); list)
def targets_first(list, i) = (i, list[i] = 2, :set; [i, list])

def interrupted(x)
  x = [x + 1, Integer("oops")]
rescue ArgumentError
  x
end

def report(label) = puts("#{label}: #{Array.new(200) { yield }.uniq.map(&:inspect).join(" | ")}")

report("&&") { [both(:home), both(:about)] }
report("||") { either(:about) }
%i[in_array in_hash in_string in_range in_branch in_case in_block left_operand changed_by_block compound interrupted].each do |name|
  report(name) { send(name, 1) }
end
report("receiver_first") { receiver_first(["a"]) }
report("swap") { swap(1, 2) }
report("index_first") { index_first([0, 0], 0) }
report("targets_first") { targets_first([0, 0, 0], 0) }

# gc-stress: 1
