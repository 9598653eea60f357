# The scheduler. A thread is running, or ready in a queue, or waiting to be woken, perhaps with a deadline.
#
# Its state is in the class Thread itself: `@living`, `@ready`, `@timed`, `@alarms`, and `@earliest`, which no deadline
# precedes.
class Thread
  def self.__begin(main)
    @living = { main => true }.compare_by_identity
    @ready = []
    @timed = {}.compare_by_identity
    @alarms = {}.compare_by_identity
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
    __rest_if_alone
  end

  # An interrupt that is held back keeps the scheduler on, so that the next wait notices it.
  def self.__rest_if_alone
    __set_scheduling(false) if @living.size == 1 && @alarms.empty? && !__stopping? && !main.pending_interrupt?
  end

  def self.__set_deadline(thread, deadline)
    @timed[thread] = deadline
    @earliest = deadline if deadline < @earliest
  end

  # An alarm is a thread, and the arguments of the `raise` that interrupts it at `deadline`.
  def self.__set_alarm(alarm, deadline)
    @alarms[alarm] = deadline
    @earliest = deadline if deadline < @earliest
    __set_scheduling(true)
  end

  def self.__clear_alarm(alarm)
    @alarms.delete(alarm)
    __rest_if_alone
  end

  def self.__alarm_for?(thread) = @alarms.any? { |(target, _), _| __identical?(target, thread) }
  def self.__clear_deadline(thread) = @timed.delete(thread)
  def self.__timed?(thread) = @timed.key?(thread)
  def self.__time_to_deadline = @earliest - __clock

  def self.__wake_due
    return if @earliest == Float::INFINITY || (now = __clock) < @earliest

    __due(@timed, now).each { |thread| thread.__wake }
    __due(@alarms, now).each do |alarm|
      @alarms.delete(alarm)
      alarm[0].__interrupt(alarm[1])
    end
    @earliest = (@timed.values + @alarms.values).min || Float::INFINITY
  end

  def self.__due(deadlines, now)
    deadlines.select { |_, deadline| deadline <= now }.sort_by { |_, deadline| deadline }.map { |key, _| key }
  end

  # The thread whose turn it is. It waits for one if need be.
  def self.__next
    __wake_due
    while @ready.empty?
      is_stuck = !@ignores_deadlock && @timed.empty? && @alarms.empty? && @living.all? { |thread, _| thread.__stuck? }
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
    Thread.__wake_due
    if __can_switch?
      Thread.__enqueue(self)
      __give_way
    end
    __handle_interrupts(blocking)
  end

  def __keep_turn
    Thread.__wake_due
    __handle_interrupts(false)
  end

  # Gives the others a turn while this one waits for the operating system.
  def __poll
    @waiting = :poll
    __pass(true)
    __can_switch? ? Thread.__time_to_spare : Thread.__time_to_deadline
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

  # One slice of a wait in which no other thread can run.
  def __wait_alone(deadline)
    raise ThreadError, "can't switch threads across a host function" unless deadline || Thread.__alarm_for?(self)

    __pause([(deadline || Float::INFINITY) - __clock, Thread.__time_to_deadline].min)
    Thread.__wake_due
    __handle_interrupts(true)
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
