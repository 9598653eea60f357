# The scheduler. A thread is running, or ready in a queue, or waiting to be woken, perhaps with a deadline.
#
# Its state is in the class Thread itself: `@living`, `@ready`, `@timed`, and `@earliest`, which no deadline precedes.
class Thread
  def self.__begin(main)
    @living = { main => true }.compare_by_identity
    @ready = []
    @timed = {}.compare_by_identity
    @earliest = Float::INFINITY
  end

  def self.__living = main && @living.keys
  def self.__enqueue(thread) = __push(@ready, thread)

  def self.__add(thread)
    @living[thread] = true
    __set_scheduling(true)
    __enqueue(thread)
  end

  def self.__remove(thread)
    @living.delete(thread)
    __set_scheduling(false) if @living.size == 1 && !__stopping?
  end

  def self.__set_deadline(thread, deadline)
    @timed[thread] = deadline
    @earliest = deadline if deadline < @earliest
  end

  def self.__clear_deadline(thread) = @timed.delete(thread)
  def self.__timed?(thread) = @timed.key?(thread)
  def self.__time_to_deadline = @earliest - __clock

  def self.__wake_due
    return if @earliest == Float::INFINITY || (now = __clock) < @earliest

    due = @timed.select { |_, deadline| deadline <= now }
    due.sort_by { |_, deadline| deadline }.each { |thread, _| thread.__wake }
    @earliest = @timed.values.min || Float::INFINITY
  end

  # The thread whose turn it is. It waits for one if need be.
  def self.__next
    __wake_due
    while @ready.empty?
      is_stuck = @timed.empty? && @living.all? { |thread, _| thread.__stuck? }
      is_stuck ? main.__interrupt(__deadlock) : __pause(__time_to_deadline)
      __wake_due
    end
    @ready.shift
  end

  # How long a thread that waits for the operating system may block. The others may have work, or be waiting likewise.
  def self.__time_to_spare
    __wake_due
    return __time_to_deadline if @ready.empty?

    @ready.all? { |thread| thread.__polling? } ? [__time_to_deadline, 0.001].min : 0.0
  end

  def self.__end_others
    while (other = __living.find { |thread| !thread.__current? })
      other.__interrupt(:kill)
      other.__await(nil)
    end
  end

  # After a halt, whose unwinding has reached every thread but those that had not begun.
  def self.__reset
    __living.each { |thread| thread.__finish unless thread.__current? }
    __begin(main)
    __set_scheduling(false)
  end

  def __current? = __identical?(self, Thread.current)
  def __fiber = __current? ? Fiber.current : @fiber
  def __polling? = @waiting == :poll
  def __stuck? = @waiting == :thread

  # Makes a waiting thread ready.
  def __wake
    return if @waiting.nil? || __polling?

    @waiting = nil
    Thread.__clear_deadline(self)
    Thread.__enqueue(self)
  end

  def __give_way
    @fiber = Fiber.current
    following = Thread.__next
    __switch(following.__fiber) unless __identical?(following, self)
  end

  def __pass(blocking = false)
    if __can_switch?
      Thread.__wake_due
      Thread.__enqueue(self)
      __give_way
    end
    __handle_interrupts(blocking)
  end

  # Gives the others a turn while this one waits for the operating system.
  def __poll
    @waiting = :poll
    __pass(true)
    __can_switch? ? Thread.__time_to_spare : Float::INFINITY
  ensure
    @waiting = nil
  end

  # Waits until `deadline` or until it is woken. `reason` is `:thread` if only another thread can do that.
  def __wait(deadline, reason = :thread)
    return if __handle_interrupts(true)
    return __wait_alone(deadline) unless __can_switch?

    begin
      @waiting = reason
      Thread.__set_deadline(self, deadline) if deadline
      __give_way
    ensure
      @waiting = nil
      Thread.__clear_deadline(self)
    end
    __handle_interrupts(true)
  end

  def __wait_alone(deadline)
    raise ThreadError, "can't switch threads across a host function" unless deadline

    __pause(deadline - __clock) while __clock < deadline
  end

  # Waits as one of `waiters`, from whose front others wake threads.
  def __wait_in(waiters, deadline)
    __push(waiters, self)
    __wait(deadline)
    is_finished = true
  ensure
    # A wake-up that this thread cannot use goes to the next.
    waiters.shift&.__wake unless waiters.delete(self) || is_finished
  end

  def __sleep(seconds, reason = :sleep)
    start = __clock
    deadline = seconds && start + seconds
    @is_roused = false
    begin
      __wait(deadline, reason)
    end until @is_roused || (deadline && __clock >= deadline) # rubocop:disable Lint/Loop
    (__clock - start).round
  end

  # Ends a sleep, as opposed to waking the thread for a trap.
  def __rouse
    @is_roused = true
    __wake
  end
end
