# A thread's life, and what it holds.
class Thread
  def self.new(*arguments, **options, &block)
    thread = __blank
    thread.__send__(:initialize, *arguments, **options, &block)
    raise ThreadError, "uninitialized thread - check '#{self}#initialize'" unless thread.__started?

    thread
  end

  def self.start(*arguments, **options, &block)
    raise ArgumentError, "tried to create Proc object without a block" unless block

    __blank.__start(arguments, options, block)
  end
  alias fork start

  def self.current = __running || Thread.main
  def self.list = Thread.__living
  def self.abort_on_exception = Thread.__aborts?
  def self.report_on_exception = !Thread.__quiet?
  def self.ignore_deadlock = Thread.__ignores_deadlock?

  def self.abort_on_exception=(flag)
    Thread.__set_aborts(flag)
  end

  def self.report_on_exception=(flag)
    Thread.__set_quiet(!flag)
  end

  def self.ignore_deadlock=(flag)
    Thread.__set_ignores_deadlock(flag)
  end

  def self.__ignores_deadlock? = @ignores_deadlock ? true : false
  def self.__set_ignores_deadlock(flag) = @ignores_deadlock = flag
  def self.__aborts? = @aborts ? true : false
  def self.__quiet? = @quiet
  def self.__set_aborts(flag) = @aborts = flag
  def self.__set_quiet(flag) = @quiet = flag

  def self.pass
    current.__pass
    nil
  end

  def self.stop
    raise ThreadError, "stopping only thread\n\tnote: use sleep to stop forever" if list.size == 1

    current.__sleep(nil, :thread)
    nil
  end

  def self.each_caller_location(start = 1, length = nil, **nil, &block)
    raise LocalJumpError, "no block given" unless block

    current.__frames(Fiber.current, Integer === start ? start + 1 : start, length)&.each(&block)
    nil
  end

  def initialize(*arguments, **options, &block)
    raise ThreadError, "must be called with a block" unless block
    raise ThreadError, "already initialized thread" if __started?

    __start(arguments, options, block)
  end

  def alive? = !@is_dead
  def stop? = @is_dead || !@waiting.nil?
  def name = @name
  # The others have no thread of the system's to themselves.
  def native_thread_id = (Process.__thread_id if __main?)
  def priority = @priority || 0
  def group = @group || ThreadGroup::Default
  def abort_on_exception = @aborts ? true : false
  def report_on_exception = !@quiet
  def backtrace(start = 0, length = nil) = (__frames(__fiber, start, length)&.map(&:to_s) if alive?)
  def backtrace_locations(start = 0, length = nil) = (__frames(__fiber, start, length) if alive?)

  def abort_on_exception=(flag)
    @aborts = flag
  end

  def report_on_exception=(flag)
    @quiet = !flag
  end

  # It is kept, but every thread has the same turn.
  def priority=(priority)
    @priority = __as_integer(priority).clamp(-3, 3)
  end

  def name=(name)
    text = name.nil? ? nil : String.new(name).freeze
    raise ArgumentError, "string contains null byte" if text&.include?("\0")

    @name = text
  end

  def status
    return (@error ? nil : false) if @is_dead
    return "sleep" if @waiting

    @is_aborting ? "aborting" : "run"
  end

  def inspect
    state = @waiting && !__timed? ? "sleep_forever" : status || "dead"
    text = "#{__default_to_s(self).chop}#{"@#{@name}" if @name}#{" #{@place.join(":")}" if @place} #{state}>"
    text.ascii_only? ? text.b : text
  end
  alias to_s inspect

  def join(limit = nil)
    raise ThreadError, "Target thread must not be current thread" if __current?
    raise ThreadError, "Target thread must not be main thread" if __identical?(self, Thread.main)
    raise TypeError, "timeout must be non-negative Float or Integer" unless limit.nil? || Numeric === limit
    return unless __await(limit && __clock + __as_float(limit))

    @error ? raise(@error) : self
  end

  def value = join && @value

  def wakeup
    raise ThreadError, "killed thread" if @is_dead

    __rouse
    self
  end

  def run
    wakeup
    Thread.current.__pass
    self
  end

  def [](key) = __locals[__as_symbol(key)]
  def key?(key) = __locals.key?(__as_symbol(key))
  def keys = __locals.keys
  def thread_variable_get(key) = __variables[__as_symbol(key)]
  def thread_variable?(key) = __variables.key?(__as_symbol(key))
  def thread_variables = __variables.keys
  def thread_variable_set(key, value) = __store(__variables, key, value)

  def []=(key, value)
    __store(__locals, key, value)
  end

  def fetch(key, default = (no_default = true))
    __warn_always("block supersedes default value argument") if block_given? && !no_default
    __locals.fetch(__as_symbol(key)) do
      next yield(key) if block_given?

      no_default ? raise(KeyError.new("key not found: #{key.inspect}", receiver: self, key: key)) : default
    end
  end

  def __variables = @variables ||= {}

  # Those of its fiber. A fiber's variables are slow to find, so the last answer is kept.
  def __locals
    return @locals if __identical?(@fiber_of_locals, Fiber.current)

    @locals = (@fiber_of_locals = __fiber || Fiber.current).__locals
  end

  def __store(table, key, value)
    raise FrozenError.new("can't modify frozen thread locals", receiver: self) if frozen?

    value.nil? ? table.delete(__as_symbol(key)) : table[__as_symbol(key)] = value
    value
  end

  def __started? = @fiber ? true : false
  def __group = @group
  def __move_to(group) = @group = group

  def __prepare(root)
    @fiber = root
    @interrupts = []
    @joiners = Thread.__new_waiters
    __variables
  end

  def __become_main(root)
    __prepare(root)
    Thread.__begin(self)
  end

  def __start(arguments, options, block)
    parent = Thread.current
    @group = parent.__group
    @masks = parent.__masks
    @priority = parent.priority
    @quiet = Thread.__quiet?
    @place = block.source_location
    __prepare(__new_root { __live { __run(arguments, options, &block) } && Thread.__next.__fiber })
    Thread.__add(self)
    self
  end

  # One that has been started is the main one only in the child of its `fork`.
  def __main? = __identical?(self, Thread.main)
  def __run(arguments, options) = yield(*arguments, **options)

  def __live
    __catching do
      __handle_interrupts(false)
      __announce(true)
      @value = __closing_scheduler { yield }
    rescue Exception => e
      __fail(e)
    ensure
      __announce(false)
    end
    Process.__end(@error) if __main?
    true
  ensure
    __finish
  end

  def __fail(error)
    @error = error
    return if __main?

    __report unless @quiet || SystemExit === error
    Thread.main.__interrupt(error) if SystemExit === error || @aborts || Thread.__aborts? || $DEBUG
  end

  def __report
    heading = "#{inspect} terminated with exception (report_on_exception is true):"
    $stderr.write("#{heading}\n#{@error.full_message(highlight: false)}")
  rescue Exception # rubocop:disable Lint/SuppressedException -- The thread has no caller to tell.
  end

  def __finish
    @is_dead = true
    @waiting = nil
    @fiber = @fiber.__root
    Thread.__remove(self)
    Thread.__take_first(@joiners).__wake until @joiners.empty?
  end

  # Waits for it to end, and returns whether it has.
  def __await(deadline)
    until @is_dead
      Thread.current.__wait_in(@joiners, self, deadline)
      break if deadline && __clock >= deadline
    end
    @is_dead
  end
end
