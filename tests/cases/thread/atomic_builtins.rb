# No other thread runs in the middle of a built-in method that has no block.
require "json"

list = (1..100_000).map(&:to_s)
table = list.first(30_000).to_h { [it, 1] }
text = "a b " * 50_000
is_done = false
writer = Thread.new do
  until is_done
    list.push(list.shift)
    table[table.size.to_s * 2] = 1
    text << "x"
    Thread.pass
  end
  :unharmed
end
# Each is a call of its own, so that a turn which is due is served between two of them.
steps = [-> { JSON.generate(table) }, -> { Marshal.dump(table) }, -> { text.gsub(/a/, "b") }, -> { text.split(/b/) }]
3.times do
  p [-> { JSON.parse(JSON.generate(list)) }, -> { Marshal.load(Marshal.dump(list)) }].map { it.call.uniq.size }
  p steps.map(&:call).size
end
is_done = true
p writer.value

# Locks and enumerators do not call a subclass's or a script's version of their other methods.
noisy = Class.new(Mutex) { %i[lock try_lock unlock].each { |name| define_method(name) { raise name.to_s } } }
p(noisy.new.synchronize { 1 })
class Fiber
  def resume(*) = raise("patched")
end
p [1].each.next
