# Maps that keep nothing alive. They hold weak references, and drop dead entries when a collection has passed.
class ObjectSpace::WeakMap
  def [](key)
    entry = __entries[__id(key)]
    __target(__at(entry, 1)) if entry
  end

  def []=(key, value)
    __entries[__id(key)] = [__weak(key), __weak(value)]
    value
  end

  def key?(key) = __live?(__entries[__id(key)])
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

  def __live?(entry) = entry ? __is_alive?(__at(entry, 0)) && __is_alive?(__at(entry, 1)) : false

  # The key and value of an entry, unless either has died.
  def __pair(entry)
    pair = entry && [__target(entry[0]), __target(entry[1])]
    pair if __live?(entry)
  end

  def __pairs = __entries.values.filter_map { |entry| __pair(entry) }

  # Sweeping only when the map has doubled keeps its cost to a constant for each entry.
  def __entries
    @entries ||= {}
    if @entries.size > 2 * (@size_when_swept || 16)
      @entries.select! { |_, entry| __live?(entry) }
      @size_when_swept = @entries.size + 16
    end
    @entries
  end
end

# Its keys are weak and compared by `eql?`. Its values are strong, for as long as their keys live.
#
# For each hash code it has a chain of entries: a reference to the key, the value, and the next entry.
class ObjectSpace::WeakKeyMap
  def [](key) = __find(key)&.at(1)

  def []=(key, value)
    reference = __weak(key)
    raise ArgumentError, "WeakKeyMap keys must be garbage collectable" unless Integer === reference

    code = key.__send__(:hash)
    entry = __find(key, code)
    entry ? entry[1] = value : @chains[code] = [reference, value, @chains[code]]
    value
  end

  def key?(key) = !__find(key).nil?

  def getkey(key)
    entry = __find(key)
    __target(entry[0]) if entry
  end

  def delete(key)
    code = key.__send__(:hash)
    entry = __find(key, code)
    return (yield key if block_given?) unless entry

    rest = __sifted(@chains[code]) { |other| !__identical?(other, entry) }
    rest ? @chains[code] = rest : @chains.delete(code)
    entry[1]
  end

  def clear
    @chains = {}
    self
  end

  def inspect
    size = 0
    __chains.each_value { |chain| __sifted(chain) { size += 1 } }
    "#{to_s.chop} size=#{size}>"
  end

  def __find(key, code = key.__send__(:hash))
    entry = __chains[code]
    while entry
      found = __target(__at(entry, 0))
      return entry if found && (__identical?(found, key) || key.__send__(:eql?, found))

      entry = __at(entry, 2)
    end
  end

  # The chain of the entries that the block accepts.
  def __sifted(entry)
    kept = nil
    while entry
      following = __at(entry, 2)
      if yield entry
        entry[2] = kept
        kept = entry
      end
      entry = following
    end
    kept
  end

  # Values must be let go of soon after their keys die, so each major collection is followed by a sweep.
  def __chains
    @chains ||= {}
    return @chains if @swept_at == __major_collections

    @swept_at = __major_collections
    @chains.transform_values! { |chain| __sifted(chain) { |entry| __is_alive?(__at(entry, 0)) } }
    @chains.compact! || @chains
  end
end
