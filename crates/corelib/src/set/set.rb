# Set: its members are the keys of a hidden Hash.
#
# A subclass may override `add`, `delete` and `include?`, so its other methods go through those. Only Set is sealed.
class Set
  def self.[](*items) = new(items)

  def initialize(source = nil)
    @table = {}
    block_given? ? __each_in(source) { |item| add(yield(item)) } : __add_all(source) unless source.nil?
  end

  def initialize_copy(original) = __adopt(original.__table.__copy)

  def __adopt(table)
    @table = table
    self
  end

  def __table = @table ||= {}

  def __each_of(source, &block)
    return source.each(&block) if Set === source
    return source.__send__(:each_entry, &block) if __responds?(source, :each_entry)
    raise ArgumentError, "value must be enumerable" unless __responds?(source, :each)

    source.__send__(:each, &block)
  end

  # As `__each_of`, but an array is read directly.
  def __each_in(source, &block) = Array === source ? source.each(&block) : __each_of(source, &block)

  def __require_set(other) = Set === other ? other : raise(ArgumentError, "value must be a set")
  def __subclass? = !instance_of?(Set)
  def __yields_singly? = __plain_each?

  def size = __table.size
  alias length size
  def empty? = __table.empty?
  def include?(item) = __table.key?(item)
  alias member? include?
  alias === include?
  def to_a = __table.keys
  def join(separator = nil) = to_a.join(separator)
  def to_set(*arguments, &block) = arguments.empty? && !block && instance_of?(Set) ? self : super
  def compare_by_identity? = __table.compare_by_identity?

  def each(&block)
    return __enum(:each) { size } unless block_given?

    __table.each_key(&block)
    self
  end

  # Lets the block change the table, and returns self.
  def __change
    __require_unfrozen
    yield __table
    self
  end

  def add(item)
    __require_unfrozen.__table[item] = true
    self
  rescue RuntimeError => e
    raise unless e.message == "can't add a new key into hash during iteration"

    raise RuntimeError, "can't add a new item into set during iteration", cause: nil
  end
  alias << add

  def add?(item) = (add(item) unless __require_unfrozen.include?(item))
  def delete(item) = __change { |table| table.delete(item) }
  def delete?(item) = __subclass? ? (delete(item) if include?(item)) : (self if __require_unfrozen.__table.delete(item))
  def clear = __change { |table| table.clear }
  def reset = __change { |table| table.rehash }
  def compare_by_identity = __change { |table| table.compare_by_identity }

  def subtract(source)
    return __change { |table| table.__remove_keys(source.__table) } if __both_plain?(source)

    __change { |table| __each_of(source) { |item| __subclass? ? delete(item) : table.delete(item) } }
  end

  def merge(*sources, **nil) = __change { sources.each { |source| __add_all(source) } }

  def __add_all(source)
    return __each_in(source) { |item| add(item) } if __subclass?

    table = __table
    return table.update(source.__table) if Set === source

    __each_in(source) { |item| table[item] = true }
  end

  def replace(source)
    return __change { |table| table.replace(source.__table) } if Set === source && !__subclass?

    items = []
    __each_in(source) { |item| items << item }
    clear.merge(items)
  end

  def delete_if(&block) = block_given? ? __sift(false, &block) : __enum(:delete_if) { size }
  def keep_if(&block) = block_given? ? __sift(true, &block) : __enum(:keep_if) { size }

  # Keeps the members whose verdict is `wanted`.
  def __sift(wanted)
    return subtract(to_a.reject { |item| yield(item) ? wanted : !wanted }) if __subclass?

    __change { |table| table.__sift(wanted) { |item, _| yield item } }
  end

  def reject!(&block) = block_given? ? (self if size != delete_if(&block).size) : __enum(:reject!) { size }
  def select!(&block) = block_given? ? (self if size != keep_if(&block).size) : __enum(:select!) { size }
  alias filter! select!

  def collect!(&block)
    block_given? ? replace(Set.new(__require_unfrozen.to_a.map(&block))) : __enum(:collect!) { size }
  end
  alias map! collect!

  def inspect
    items = __unless_visiting(:inspect) { to_a.map(&:inspect).join(", ") } || "..."
    __subclass? ? "#<#{self.class}: {#{items}}>" : "Set[#{items}]"
  end
  alias to_s inspect
end
