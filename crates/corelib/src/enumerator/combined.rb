# Enumerators over several collections: one after another, or every combination.
class Enumerator::Chain
  def initialize(*sources)
    @name = :each
    @sources = sources
    @reached = 0
    self
  end

  def initialize_copy(original) = initialize(*original.__sources)
  def __sources = @sources

  def each(*arguments, &block)
    return arguments.empty? ? self : __enum(:each, *arguments) unless block_given?

    @sources.__each_for_with_index do |source, index|
      @reached = index + 1
      source.__send__(:each, *arguments, &block)
    end
    self
  end

  def size
    @sources.sum do |source|
      size = source.__known_size
      return size unless Integer === size

      size
    end
  end

  def rewind
    @sources.first(@reached).reverse_each { |source| source.__send__(:rewind) if __responds?(source, :rewind) }
    @reached = 0
    super
  end

  def __description = @sources.inspect
end

class Enumerator::Product
  def initialize(*sources)
    @name = :each
    @sources = sources
    self
  end

  def initialize_copy(original)
    return self if equal?(original)
    raise TypeError, "initialize_copy should take same class object" unless original.instance_of?(self.class)
    raise ArgumentError, "uninitialized product" unless original.__sources

    initialize(*original.__sources)
  end

  def __sources = @sources

  def each(&block)
    __extend_tuple([], &block) if block_given?
    self
  end

  def __extend_tuple(tuple, &block)
    return yield tuple if tuple.size == @sources.size

    @sources[tuple.size].__send__(:each_entry) { |item| __extend_tuple([*tuple, item], &block) }
  end

  def size
    sizes = @sources.map { |source| source.__known_size }
    return 0 if sizes.include?(0)
    return unless sizes.all? { |size| Integer === size || Float::INFINITY == size }

    sizes.__each_for_fold(1, true) { |total, size| total * size }
  end

  def rewind
    @sources.each { |source| source.__send__(:rewind) if __responds?(source, :rewind) }
    super
  end

  def __description = @sources.inspect
end
