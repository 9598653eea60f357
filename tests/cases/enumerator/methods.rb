# External, lazy and combined enumerators.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

steps = [1, 2].each
show { [steps.next, steps.peek, steps.next, (steps.next rescue [$!.message, $!.result]), steps.rewind.next] }
show { [steps, steps.size, steps.with_index(1).to_a, %w[a b].map.with_index { |s, i| s * i }, 1.upto(3).each_slice(2)] }
show { Enumerator.new { |out| out << 1 << 2; out.yield 3, 4 }.then { [it.to_a, it.size, it.first(1)] } }
show { [Enumerator.produce(1) { it * 2 }.take(4), ([1].each + [2]).to_a, Enumerator.product([1, 2], [3]).to_a] }
show { (1..).lazy.map { it * 2 }.select { it % 3 == 0 }.reject(&:zero?).drop(1).first(2) }
show { (1..).lazy.flat_map { [it, it] }.uniq.zip(5..).with_index.take(2).force }
show { [(1..3).lazy.map { it }.take(2), (1..3).lazy.map { it }.size, (1..).lazy.each_slice(2).first(2), [1].lazy.eager.class] }
show { loop { steps.next } }
