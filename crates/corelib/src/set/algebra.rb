# Comparing, combining and dividing sets.
class Set
  def ==(other) = Set === other && __table == other.__table
  alias eql? ==
  def hash = __table.hash

  def subset?(other) = __table <= __require_set(other).__table
  alias <= subset?
  def proper_subset?(other) = __table < __require_set(other).__table
  alias < proper_subset?
  def superset?(other) = __table >= __require_set(other).__table
  alias >= superset?
  def proper_superset?(other) = __table > __require_set(other).__table
  alias > proper_superset?

  def <=>(other)
    return unless Set === other

    order = size <=> other.size
    order if order < 0 ? subset?(other) : superset?(other)
  end

  def intersect?(other)
    return other.intersect?(self) if Set === other && other.size > size
    return other.__table.__shares_key?(__table) if __both_plain?(other)

    __each_in(other) { |item| return true if include?(item) }
    false
  end

  def disjoint?(other) = !intersect?(other)

  def |(other) = dup.merge(other)
  alias + |
  alias union |
  def -(other) = dup.subtract(other)
  alias difference -

  def &(other)
    walked, asked = Set === other && other.size > size ? [self, other] : [other, self]
    return Set.allocate.__adopt(walked.__table.__shared_keys(asked.__table)) if __both_plain?(other)

    items = []
    __each_of(walked) { |item| __push(items, item) if asked.include?(item) }
    self.class.allocate.merge(items)
  end
  alias intersection &

  def ^(other)
    result = dup
    return result.__change { |table| table.__toggle_keys(other.__table) } if __both_plain?(other)

    Set.new.merge(other).each { |item| result.add(item) unless result.delete?(item) }
    result
  end

  # Whether the tables of the two can be combined directly.
  def __both_plain?(other) = !__subclass? && Set === other && !other.__subclass? && !other.compare_by_identity?

  def flatten = __flatten_into(self.class.new)
  def flatten! = (replace(flatten) if to_a.any?(Set))

  def __flatten_into(flat)
    visited = __unless_visiting(:flatten) { each { |item| Set === item ? item.__flatten_into(flat) : flat.add(item) } }
    visited ? flat : raise(ArgumentError, "tried to flatten recursive Set")
  end

  def classify
    return __enum(:classify) { size } unless block_given?

    classes = {}
    each { |item| (classes[yield(item)] ||= self.class.new).add(item) }
    classes
  end

  def divide(&block)
    return __enum(:divide) { size } unless block_given?
    return Set.new(classify(&block).values) unless block.arity == 2

    items = to_a
    links = items.to_h { |item| [item, items.select { |other| !item.equal?(other) && yield(item, other) }] }
    reach = links.to_h { |item, _| [item, __reachable(item, links)] }
    groups = items.map { |item| items.select { |other| reach[item][other] && reach[other][item] } }
    Set.new(groups.map { |group| self.class.new(group) })
  end

  def __reachable(start, links)
    reached = { start => true }
    pending = [start]
    links[pending.pop].each { |item| reached[item] ||= pending.push(item) && true } until pending.empty?
    reached
  end
end
