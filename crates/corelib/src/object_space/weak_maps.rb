# Maps that keep nothing alive. They hold weak references, and drop dead entries when a collection has passed.
class ObjectSpace::WeakMap
  def [](key) = __pair(__entries[__id(key)])&.last

  def []=(key, value)
    __entries[__id(key)] = [__weak(key), __weak(value)]
    value
  end

  def key?(key) = !__pair(__entries[__id(key)]).nil?
  alias include? key?
  alias member? key?

  def delete(key)
    pair = __pair(__entries.delete(__id(key)))
    return pair.last if pair

    yield key if block_given?
  end

  def each
    __pairs.each { |key, value| yield key, value }
    self
  end
  alias each_pair each

  def each_key
    __pairs.each { |key, _| yield key }
    self
  end

  def each_value
    __pairs.each { |_, value| yield value }
    self
  end

  def keys = __pairs.map { |key, _| key }

  def values = __pairs.map { |_, value| value }

  def size = __pairs.size
  alias length size

  def inspect
    show = ->(value) { Integer === __weak(value) ? Kernel.instance_method(:to_s).bind_call(value) : value.__send__(:inspect) }
    shown = __pairs.map { |key, value| "#{show.call(key)} => #{show.call(value)}" }
    shown.empty? ? to_s : "#{to_s.chop}: #{shown.join(', ')}>"
  end

  # The key and value of an entry, unless either has died.
  def __pair(entry)
    key = entry && __strong(entry[0])
    value = key && __strong(entry[1])
    key + value if value
  end

  def __pairs = __entries.values.filter_map { |entry| __pair(entry) }

  # Sweeping only when the map has doubled keeps its cost to a constant for each entry.
  def __entries
    @entries ||= {}
    if @entries.size > 2 * (@size_when_swept || 16)
      @entries.select! { |_, entry| __pair(entry) }
      @size_when_swept = @entries.size + 16
    end
    @entries
  end
end

# Its keys are weak and compared by `eql?`. Its values are strong, for as long as their keys live.
class ObjectSpace::WeakKeyMap
  def [](key) = __find(key)&.last

  def []=(key, value)
    reference = __weak(key)
    raise ArgumentError, "WeakKeyMap keys must be garbage collectable" unless Integer === reference || Symbol === key

    entry = __find(key)
    entry ? entry[1] = value : (__buckets[key.__send__(:hash)] ||= []) << [reference, value]
    value
  end

  def key?(key) = !__find(key).nil?

  def getkey(key)
    entry = __find(key)
    __strong(entry[0])&.first if entry
  end

  def delete(key)
    entry = __find(key)
    return (yield key if block_given?) unless entry

    __buckets[key.__send__(:hash)].delete_if { |other| other.equal?(entry) }
    entry[1]
  end

  def clear
    @buckets = {}
    self
  end

  def inspect = "#{to_s.chop} size=#{__buckets.sum { |_, entries| entries.size }}>"

  def __find(key)
    __buckets[key.__send__(:hash)]&.find do |reference, _|
      found = __strong(reference)
      found && (found[0].equal?(key) || key.__send__(:eql?, found[0]))
    end
  end

  # Values must be let go of soon after their keys die, so each major collection is followed by a sweep.
  def __buckets
    @buckets ||= {}
    collections = GC.stat(:major_gc_count)
    @buckets.reject! { |_, entries| entries.keep_if { |reference, _| __strong(reference) }.empty? } if @swept_at != collections
    @swept_at = collections
    @buckets
  end
end
