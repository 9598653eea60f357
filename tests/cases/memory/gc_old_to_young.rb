# A new object whose only reference is in a long-lived object survives minor
# collections, whichever operation stored it there.
class Holder
  attr_accessor :value
  def store(value) = @value = value
  def self.shared = @@shared
  def self.shared=(value)
    @@shared = value
  end
end
Slot = Struct.new(:value)

def closure
  value = nil
  [->(v) { value = v }, -> { value }]
end

def mailbox = Fiber.new { |value| loop { value = Fiber.yield(value) || value } }.tap(&:resume)

STORES = {
  "ivar" => [-> { Holder.new }, ->(o, v) { o.store(v) }, :value.to_proc],
  "attr_writer" => [-> { Holder.new }, ->(o, v) { o.value = v }, :value.to_proc],
  "ivar on a String" => [-> { +"" }, ->(o, v) { o.instance_variable_set(:@v, v) }, ->(o) { o.instance_variable_get(:@v) }],
  "Struct" => [-> { Slot.new }, ->(o, v) { o[:value] = v }, :value.to_proc],
  "Array#[]=" => [-> { [0] }, ->(o, v) { o[0] = v }, :first.to_proc],
  "Array#<<" => [-> { [0] * 50 }, ->(o, v) { o << v }, :last.to_proc],
  "Array#concat" => [-> { [] }, ->(o, v) { o.concat([v]) }, :last.to_proc],
  "Array#replace" => [-> { [] }, ->(o, v) { o.replace([v] * 40) }, :last.to_proc],
  "Array#fill" => [-> { [0, 0] }, ->(o, v) { o.fill(v) }, :last.to_proc],
  "Array#map!" => [-> { [0] }, ->(o, v) { o.map! { v } }, :last.to_proc],
  "Hash value" => [-> { { k: 0 } }, ->(o, v) { o[:k] = v }, ->(o) { o[:k] }],
  "Hash key" => [-> { {} }, ->(o, v) { o[[v]] = 0 }, ->(o) { o.keys[0][0] }],
  "Hash#merge!" => [-> { {} }, ->(o, v) { o.merge!(k: v) }, ->(o) { o[:k] }],
  "Hash#default=" => [-> { {} }, ->(o, v) { o.default = v }, :default.to_proc],
  "captured local" => [-> { closure }, ->(o, v) { o[0].call(v) }, ->(o) { o[1].call }],
  "fiber local" => [-> { mailbox }, ->(o, v) { o.resume(v) }, :resume.to_proc],
  "constant" => [-> { Module.new }, ->(o, v) { o.const_set(:V, v) }, ->(o) { o::V }],
  "method body" => [-> { Holder.new }, ->(o, v) { o.define_singleton_method(:value) { v } }, :value.to_proc]
}

def churn
  3.times do
    5000.times { |i| "garbage #{i}" }
    GC.start(full_mark: false)
  end
end

owners = STORES.transform_values { |make, _, _| Array.new(30) { make.call } }
Holder.shared = nil
4.times { GC.start }
STORES.each { |label, (_, write, _)| owners[label].each_with_index { |owner, i| write.call(owner, "#{label} #{i}") } }
Holder.shared = "shared #{1 + 1}"
churn
STORES.each do |label, (_, _, read)|
  puts "#{label}: #{owners[label].each_with_index.count { |owner, i| read.call(owner) == "#{label} #{i}" }} of 30"
end
puts "class variable: #{Holder.shared}"

# gc-stress: 7
# switches: all
