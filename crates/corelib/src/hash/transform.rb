# Hash's loops that filter and transform its entries.
class Hash
  def to_hash = self
  def deconstruct_keys(_keys) = self

  def to_proc
    hash = self
    ->(key) { hash.__lookup(key) }
  end

  def to_h
    return instance_of?(Hash) ? self : {}.replace(self) unless block_given?

    hash = {}
    __each_entry { |key, value| hash.__store_pair(yield(key, value)) }
    hash
  end

  def __store_pair(item)
    pair = __try_array(item)
    raise TypeError, "wrong element type #{__class_name_of(item)} (expected array)" unless pair
    raise ArgumentError, "element has wrong array length (expected 2, was #{__len(pair)})" unless __len(pair) == 2

    self[__at(pair, 0)] = __at(pair, 1)
  end

  def select(&block) = block_given? ? __copy.__sift(true, &block) : __enum(:select) { size }
  alias filter select
  def reject(&block) = block_given? ? __copy.__sift(false, &block) : __enum(:reject) { size }
  def keep_if(&block) = block_given? ? __sift(true, &block) : __enum(:keep_if) { size }
  def delete_if(&block) = block_given? ? __sift(false, &block) : __enum(:delete_if) { size }
  def select!(&block) = block_given? ? __if_shrunk { __sift(true, &block) } : __enum(:select!) { size }
  alias filter! select!
  def reject!(&block) = block_given? ? __if_shrunk { __sift(false, &block) } : __enum(:reject!) { size }

  def compact
    copy = __duplicate
    copy.compact! || copy
  end

  # Keeps the entries whose verdict is `wanted`.
  def __sift(wanted)
    __require_unfrozen
    __walk { |position| __remove_at(position) if yield(__key_at(position), __value_at(position)) ? !wanted : wanted }
  end

  def __if_shrunk
    before = size
    yield
    self if size != before
  end

  def slice(*keys)
    part = compare_by_identity? ? {}.compare_by_identity : {}
    keys.each { |key| part[key] = __get(key) if __key?(key) }
    part
  end

  def except(*keys) = keys.__each_for_with_object(__copy) { |key, rest| rest.__delete(key) }

  def flatten(depth = 1) = to_a.flatten(__as_index(depth))

  def transform_values(&block) = block_given? ? __copy.transform_values!(&block) : __enum(:transform_values) { size }

  def transform_values!
    return __enum(:transform_values!) { size } unless block_given?

    __require_unfrozen
    __walk { |position| __set_value_at(position, yield(__value_at(position))) }
  end

  def transform_keys(mapping = (unmapped = true), &block)
    return __enum(:transform_keys) { size } if unmapped && !block_given?

    mapping = unmapped ? nil : {}.replace(mapping)
    hash = {}
    __each_entry { |key, value| hash[__new_key(key, mapping, &block)] = value }
    hash
  end

  def transform_keys!(mapping = (unmapped = true), &block)
    return __enum(:transform_keys!) { size } if unmapped && !block_given?

    mapping = unmapped ? nil : {}.replace(mapping)
    __require_unfrozen
    renamed = slice
    to_a.each do |key, value|
      new_key = __new_key(key, mapping, &block)
      __delete(key) unless renamed.key?(key)
      __store(new_key, renamed[new_key] = value)
    end
    self
  end

  def __new_key(key, mapping)
    return mapping[key] if mapping&.key?(key)

    block_given? ? yield(key) : key
  end
end
