# Enumerator: a method call that yields, kept for later.
class BasicObject
  # The enumerator that a core method returns when it has no block; `size` tells how often it would yield.
  def __enum(name, *arguments, **options, &size)
    ::Enumerator.allocate.__bind(self, __called_as(name), arguments, options, size)
  end
end

module Kernel
  def to_enum(name = :each, *arguments, **options, &size)
    Enumerator.allocate.__bind(self, __as_symbol(name), arguments, options, size)
  end
  alias enum_for to_enum
end

class Enumerator
  def self.produce(initial = (unseeded = true), size: Float::INFINITY, &step)
    raise ArgumentError, "no block given" unless step

    allocate.__bind(Producer.allocate.__start(initial, !unseeded, step), :each, [], nil, size)
  end

  def self.product(*sources, **options, &block)
    raise ArgumentError, "unknown keywords: #{options.keys.map(&:inspect).join(", ")}" unless options.empty?
    return Product.new(*sources) unless block

    Product.new(*sources).each(&block)
    nil
  end

  def initialize(size = nil, &body)
    raise ArgumentError, "no block given" unless body

    size = __as_integer(size) unless size.nil? || __responds?(size, :call) || size == Float::INFINITY
    __bind(Generator.new(&body), :each, [], nil, size)
  end

  def __bind(receiver, name, arguments, options, size)
    @receiver = receiver
    @name = name
    @arguments = arguments
    @options = options.nil? || options.empty? ? nil : options
    @size = size
    self
  end

  def __binding = [@receiver, @name, @arguments, @options, @size]
  def __started? = !@fiber.nil?

  def initialize_copy(original)
    return self if equal?(original)

    super
    raise TypeError, "can't copy execution context" if original.__started?
    raise ArgumentError, "uninitialized enumerator" unless original.__binding[1]

    __bind(*original.__binding)
  end

  def each(*extra, &block)
    raise ArgumentError, "uninitialized enumerator" unless @name
    return dup.__bind(@receiver, @name, @arguments + extra, @options, nil).each(&block) if __len(extra) > 0
    return self unless block_given?
    return @receiver.__send__(@name, *@arguments, **@options, &block) if @options

    # Compiled code leaves a splat to the interpreter.
    __len(@arguments) == 0 ? @receiver.__send__(@name, &block) : @receiver.__send__(@name, *@arguments, &block)
  end

  def __yields_pairs?
    case @name
    when :each, :each_pair then is_source = Hash === @receiver
    when :map, :collect, :find, :detect then is_source = false
    else return false
    end
    __builtin?(@receiver, @name) && __plain_each? && (is_source || (Enumerable === @receiver && @receiver.__yields_pairs?))
  end

  def __yields_singly?
    case @name
    when :times, :upto, :downto then Integer === @receiver && __builtin?(@receiver, @name) && __plain_each?
    when :each, :map, :collect, :select, :filter, :permutation, :combination, :cycle, :reverse_each, :each_slice, :each_cons
      Array === @receiver && __builtin?(@receiver, @name) && __plain_each?
    else false
    end
  end

  def size
    is_plain = Proc === @size && @size.instance_of?(Proc)
    return @size unless is_plain || __responds?(@size, :call)
    return @size.__send__(:call, *@arguments, **@options) if @options

    is_plain ? @size.call(*@arguments) : @size.__send__(:call, *@arguments)
  end

  # As `__each_item`, but by the built-in `each`.
  def __each_own_item(&block) = __yields_singly? ? each(&block) : each { |*values| yield __pack(values) }

  def with_index(offset = (plain = true; 0))
    return (plain ? __enum(:with_index) { size } : __enum(:with_index, offset) { size }) unless block_given?

    index = (offset.nil? ? 0 : __as_integer(offset)) - 1
    __each_own_item { |item| yield item, index += 1 }
  end
  alias __with_index with_index

  def each_with_index(&block) = block_given? ? __with_index(0, &block) : __enum(:each_with_index) { size }

  def with_object(memo)
    return __enum(:with_object, memo) { size } unless block_given?

    __each_own_item { |item| yield item, memo }
    memo
  end
  alias each_with_object with_object

  def +(other) = Chain.new(self, other)

  def inspect
    return "#<#{self.class}: uninitialized>" unless @name

    "#<#{self.class}: #{__unless_visiting(:inspect) { __description } || "..."}>"
  end

  def __description = "#{@receiver.__send__(:inspect)}:#{@name}#{__argument_list(@arguments, @options)}"

  def __argument_list(arguments, options)
    parts = arguments.map(&:inspect)
    parts << options.inspect[1..-2] if options
    parts.empty? ? "" : "(#{parts.join(", ")})"
  end
end
