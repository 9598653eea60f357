# What a thread can be made to do: raise an exception, or one that it makes from a list of arguments; end (`:kill`); or
# run a trap (the signal's number).
class Thread
  def self.kill(thread) = thread.kill
  def self.exit = current.kill
  def self.pending_interrupt?(kind = nil) = current.pending_interrupt?(kind)

  def self.handle_interrupt(mask)
    raise ArgumentError, "block is needed." unless block_given?

    mask = Hash.try_convert(mask) || raise(TypeError, "no implicit conversion of #{__class_name_of(mask)} into Hash")
    raise ArgumentError, "unknown mask signature" unless (mask.values - %i[immediate on_blocking never]).empty?

    current.__masking(mask.dup) { yield }
  end

  def raise(*arguments, **options)
    return unless alive?

    arguments << "" if arguments.empty? && options.empty?
    __interrupt(__exception(*arguments, **options))
    Thread.current.__pass
    nil
  end

  def kill
    return self if !alive? || @is_killed

    @is_killed = true
    __interrupt(__identical?(self, Thread.main) ? SystemExit.new : :kill)
    __handle_interrupts(false) if __current?
    self
  end
  alias terminate kill
  alias exit kill

  def pending_interrupt?(kind = nil) = @interrupts.any? { |interrupt| kind.nil? || __kind_of(interrupt) <= kind }

  def __interrupt(interrupt)
    __push(@interrupts, interrupt)
    __wake
  end

  # For a signal's exception under `handle_interrupt`. Waits look for a pending one only while the scheduler is on.
  def __raise_when_due(error)
    __push(@interrupts, error)
    __handle_interrupts(false)
    Thread.__set_scheduling(true)
  end

  def __with_alarm(seconds, *error)
    timer = Thread.__add_timer(__clock + __as_float(seconds), self, error)
    Thread.__set_scheduling(true)
    yield
  ensure
    Thread.__remove_timer(timer) if timer
    Thread.__rest_if_alone
  end

  def __masks = @masks

  # Runs the block with every interrupt held back, and leaves them pending.
  def __shielded
    outer = @masks
    @masks = [{ Object => :never }, *outer]
    yield
  ensure
    @masks = outer
  end

  def __kind_of(interrupt)
    source = Array === interrupt ? interrupt[0] : interrupt
    Class === source ? source : source.class
  end

  def __masking(mask)
    outer = @masks
    @masks = [mask, *outer]
    __handle_interrupts(false)
    yield
  ensure
    @masks = outer
    __handle_interrupts(false) unless __stopping?
  end

  def __timing(interrupt)
    return :immediate if Integer === interrupt

    @masks&.each do |mask|
      kind = __kind_of(interrupt).ancestors.find { |ancestor| mask.key?(ancestor) }
      return mask[kind] if kind
    end
    :immediate
  end

  # Acts on the interrupts that are due, and returns whether a trap ran.
  def __handle_interrupts(blocking)
    has_trapped = false
    while __len(@interrupts) > 0 && (index = __first_due(blocking))
      case (interrupt = @interrupts.delete_at(index))
      when Integer then Signal.__run_trap(interrupt)
      when Symbol then (@is_aborting = true) && __unwind
      when Array then raise(*interrupt)
      else raise(interrupt)
      end
      has_trapped = true
    end
    has_trapped
  end

  def __first_due(blocking)
    @interrupts.index { |interrupt| (timing = __timing(interrupt)) == :immediate || (blocking && timing != :never) }
  end
end
