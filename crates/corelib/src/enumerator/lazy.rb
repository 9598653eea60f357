# Enumerator::Lazy: each step wraps its source, and runs only as far as the reader asks.
#
# Steps hand each element on with a flag that says whether it is several values in one array. A step keeps its state
# inside its block, so that every run starts afresh.
class Enumerator::Lazy
  def initialize(source, size = nil, &block)
    raise ArgumentError, "tried to call lazy new without a block" unless block

    generator = Enumerator::Generator.new do |out, *arguments|
      source.__send__(:each, *arguments) { |*values| block.call(out, *values) }
    end
    __bind(generator, :each, [], nil, size).__describe(source, :each, [])
  end

  def __describe(source, label, shown, step = nil)
    @source = source
    @label = label
    @shown = shown
    @step = step
    self
  end

  def __description
    source = @source.__send__(:inspect)
    @label ? "#{source}:#{@label}#{__argument_list(@shown, nil)}" : source
  end

  # A lazy enumerator whose elements are those that `step` calls its first argument with, each with its flag.
  def __derive(label, shown = [], size = nil, &step)
    generator = Enumerator::Generator.new { |out, *extra| step.call(Proc.new { |item, _| out << item }, extra) }
    lazy = Enumerator::Lazy.allocate.__bind(generator, :each, [], nil, size)
    lazy.__describe(self, __called_as(label), shown, step)
  end

  # Yields each element and its flag.
  def __flow(extra, &block)
    return @step.call(block, extra) if @step

    __send__(:each, *extra) { |*values| yield __pack(values), __len(values) > 1 }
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
    __derive(:map, [], proc { size }) do |out, extra|
      __flow(extra) { |item, several| out.call(several ? yield(*item) : yield(item), false) }
    end
  end
  alias collect map

  def flat_map
    __require_block(:flat_map, block_given?)
    __derive(:flat_map) do |out, extra|
      __flow(extra) do |item, several|
        result = several ? yield(*item) : yield(item)
        if !(Array === result) && __responds?(result, :force) && __responds?(result, :each)
          result.__send__(:each) { |*values| out.call(__pack(values), __len(values) > 1) }
        else
          (__try_array(result) || [result]).each { |inner| out.call(inner, false) }
        end
      end
    end
  end
  alias collect_concat flat_map

  def filter_map
    __require_block(:filter_map, block_given?)
    __derive(:filter_map) do |out, extra|
      __flow(extra) do |item, several|
        result = several ? yield(*item) : yield(item)
        out.call(result, false) if result
      end
    end
  end

  def select
    __require_block(:select, block_given?)
    __derive(:select) { |out, extra| __flow(extra) { |item, several| out.call(item, several) if yield item } }
  end
  alias filter select
  alias find_all select

  def reject
    __require_block(:reject, block_given?)
    __derive(:reject) { |out, extra| __flow(extra) { |item, several| out.call(item, several) unless yield item } }
  end

  def grep(pattern, &block) = __matching(:grep, pattern, true, &block)
  def grep_v(pattern, &block) = __matching(:grep_v, pattern, false, &block)

  def __matching(label, pattern, wanted)
    __derive(label, [pattern]) do |out, extra|
      __flow(extra) do |item, several|
        next unless pattern.__send__(:===, item) ? wanted : !wanted

        block_given? ? out.call(yield(item), false) : out.call(item, several)
      end
    end
  end

  def compact
    __derive(:compact) { |out, extra| __flow(extra) { |item, several| out.call(item, several) unless item.nil? } }
  end

  def take(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to take negative size" if count < 0

    __derive(:take, [count], proc { (total = size) && [total, count].min }) do |out, extra|
      left = count
      next if left == 0

      __flow(extra) do |item, several|
        out.call(item, several)
        break if (left -= 1) == 0
      end
    end
  end

  def take_while
    __require_block(:take_while, block_given?)
    __derive(:take_while) do |out, extra|
      __flow(extra) { |item, several| (several ? yield(*item) : yield(item)) ? out.call(item, several) : break }
    end
  end

  def drop(count)
    count = __as_index(count)
    raise ArgumentError, "attempt to drop negative size" if count < 0

    __derive(:drop, [count], proc { (total = size) && [total - count, 0].max }) do |out, extra|
      left = count
      __flow(extra) { |item, several| left > 0 ? left -= 1 : out.call(item, several) }
    end
  end

  def drop_while
    __require_block(:drop_while, block_given?)
    __derive(:drop_while) do |out, extra|
      dropping = true
      __flow(extra) do |item, several|
        out.call(item, several) unless (dropping &&= several ? yield(*item) : yield(item))
      end
    end
  end

  def uniq
    __derive(:uniq) do |out, extra|
      seen = Set.new
      __flow(extra) { |item, several| out.call(item, several) if seen.add?(block_given? ? yield(item) : item) }
    end
  end

  def zip(*others)
    return super if block_given?

    sources = others.map { |other| __try_array(other) || __require_each(other) }
    __derive(:zip, others, proc { size }) do |out, extra|
      partners = __zip_partners(sources)
      index = -1
      __flow(extra) { |item, several| out.call(__zip_row(item, partners, index += 1), several) }
    end
  end

  def with_index(offset = 0)
    __derive(:with_index, [offset], proc { size }) do |out, extra|
      index = (offset.nil? ? 0 : __as_integer(offset)) - 1
      __flow(extra) do |item, _|
        index += 1
        next out.call([item, index], true) unless block_given?

        yield item, index
        out.call(item, false)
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
