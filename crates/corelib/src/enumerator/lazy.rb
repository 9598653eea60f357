# Enumerator::Lazy: each step wraps its source, and runs only as far as the reader asks.
#
# A step keeps its state inside the generator's block, so that every run starts afresh.
class Enumerator::Lazy
  def initialize(source, size = nil, &block)
    raise ArgumentError, "tried to call lazy new without a block" unless block

    generator = Enumerator::Generator.new do |out, *arguments|
      source.each(*arguments) { |*values| block.call(out, *values) }
    end
    __bind(generator, :each, [], nil, size).__describe(source, :each, [])
  end

  def __describe(source, label, shown)
    @source = source
    @label = label
    @shown = shown
    self
  end

  def __description = @label ? "#{@source.inspect}:#{@label}#{__argument_list(@shown, nil)}" : @source.inspect

  def __derive(label, shown = [], size = nil, &body)
    lazy = Enumerator::Lazy.allocate.__bind(Enumerator::Generator.new(&body), :each, [], nil, size)
    lazy.__describe(self, label, shown)
  end

  def __require_block(label, given) = given || raise(ArgumentError, "tried to call lazy #{label} without a block")

  def to_enum(name = :each, *arguments, **options, &size)
    name = __as_symbol(name)
    target = name != :chunk && Enumerator::Lazy.method_defined?(name, false) ? eager : self
    Enumerator::Lazy.allocate.__bind(target, name, arguments, options, size).__describe(self, name, arguments)
  end
  alias enum_for to_enum
  alias __enum to_enum

  def lazy = self
  def eager = Enumerator.allocate.__bind(self, :each, [], nil, proc { size })
  def force(*arguments) = to_a(*arguments)

  def map
    __require_block(:map, block_given?)
    __derive(:map, [], proc { size }) { |out, *extra| each(*extra) { |*values| out << yield(*values) } }
  end
  alias collect map

  def flat_map
    __require_block(:flat_map, block_given?)
    __derive(:flat_map) do |out, *extra|
      each(*extra) do |*values|
        result = yield(*values)
        inner = __responds?(result, :force) && __responds?(result, :each) ? result : __try_array(result)
        inner ? inner.each { |item| out << item } : out << result
      end
    end
  end
  alias collect_concat flat_map

  def filter_map
    __require_block(:filter_map, block_given?)
    __derive(:filter_map) do |out, *extra|
      each(*extra) do |*values|
        result = yield(*values)
        out << result if result
      end
    end
  end

  # A step that sees each element as one value, and passes on whatever it likes.
  def __per_item(label, shown = [])
    __derive(label, shown) { |out, *extra| each(*extra) { |*values| yield out, __pack(values) } }
  end

  def select
    __require_block(:select, block_given?)
    __per_item(:select) { |out, item| out << item if yield item }
  end
  alias filter select
  alias find_all select

  def reject
    __require_block(:reject, block_given?)
    __per_item(:reject) { |out, item| out << item unless yield item }
  end

  def grep(pattern)
    __per_item(:grep, [pattern]) { |out, item| out << (block_given? ? yield(item) : item) if pattern === item }
  end

  def grep_v(pattern)
    __per_item(:grep_v, [pattern]) { |out, item| out << (block_given? ? yield(item) : item) unless pattern === item }
  end

  def compact = __per_item(:compact) { |out, item| out << item unless item.nil? }

  def take(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to take negative size" if count < 0

    __derive(:take, [count], proc { size&.then { |total| [total, count].min } }) do |out, *extra|
      left = count
      next if left == 0

      each(*extra) do |*values|
        out << __pack(values)
        break if (left -= 1) == 0
      end
    end
  end

  def take_while
    __require_block(:take_while, block_given?)
    __derive(:take_while) { |out, *extra| each(*extra) { |*values| yield(*values) ? out << __pack(values) : break } }
  end

  def drop(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to drop negative size" if count < 0

    __derive(:drop, [count], proc { size&.then { |total| [total - count, 0].max } }) do |out, *extra|
      left = count
      each(*extra) { |*values| left > 0 ? left -= 1 : out << __pack(values) }
    end
  end

  def drop_while
    __require_block(:drop_while, block_given?)
    __derive(:drop_while) do |out, *extra|
      dropping = true
      each(*extra) { |*values| out << __pack(values) unless (dropping &&= yield(*values)) }
    end
  end

  def uniq
    __derive(:uniq) do |out, *extra|
      seen = Set.new
      each(*extra) do |*values|
        item = __pack(values)
        out << item if seen.add?(block_given? ? yield(item) : item)
      end
    end
  end

  def zip(*others)
    return super if block_given?

    sources = others.map { |other| __try_array(other) || __require_each(other) }
    __derive(:zip, others, proc { size }) do |out, *extra|
      partners = __zip_partners(sources)
      index = -1
      each(*extra) { |*values| out << __zip_row(__pack(values), partners, index += 1) }
    end
  end

  def with_index(offset = 0)
    __derive(:with_index, [offset], proc { size }) do |out, *extra|
      index = (offset.nil? ? 0 : __as_integer(offset)) - 1
      each(*extra) do |*values|
        item = __pack(values)
        index += 1
        yield item, index if block_given?
        out << (block_given? ? item : [item, index])
      end
    end
  end

  def chunk(&block) = block_given? ? super.lazy : __enum(:chunk) { size }
  def chunk_while(&block) = super.lazy
  def slice_when(&block) = super.lazy
  def slice_before(*pattern, &block) = super.lazy
  def slice_after(*pattern, &block) = super.lazy
  def chain(*others) = super.lazy
  def +(other) = super.lazy
end
