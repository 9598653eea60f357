# Methods that share a name with Kernel's do not change what the core methods do.
class Player
  include Enumerable

  attr_reader :proc

  def each = yield(1)
  def size = 1
  def raise(amount, *) = "raised by #{amount}"
end

%i[drop take each_slice each_cons].each do |name|
  p Player.new.public_send(name, -1)
rescue ArgumentError => e
  p e
end
p Player.new.lazy.size, Player.new.lazy.map { it + 1 }.to_a
