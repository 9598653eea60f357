# The scheduler. A thread is running, or ready in a queue, or waiting to be woken: by another thread, by a timer, or by
# the reactor.
#
# Its state is in the class Thread itself: `@living`, `@ready`, `@timers`, `@parked` by the reactor's tickets, and the
# mutexes that are `@contended`.
class Thread
  def self.__begin(main)
    @living = { main => true }.compare_by_identity
    @ready = []
    @timers = []
    @parked = {}
    @polled_at = 0.0
    @contended = {}.compare_by_identity
    @io_users = nil
  end

  def self.__living = main && @living.keys
  def self.__enqueue(thread) = __push(@ready, thread)
  def self.__parked = @parked
  def self.__contended = @contended

  def self.__add(thread)
    @living[thread] = true
    __set_scheduling(true)
    __enqueue(thread)
  end

  def self.__remove(thread)
    @living.delete(thread)
    @contended.keys.each { |mutex| mutex.__free_from(thread) } unless @contended.empty?
    __rest_if_alone
  end

  # An interrupt that is held back keeps the scheduler on, so that the next wait notices it.
  def self.__rest_if_alone
    __set_scheduling(false) if @living.size == 1 && @timers.empty? && !__stopping? && !main.pending_interrupt?
  end

  # Makes ready the threads whose wait is over. Among quick switches it asks the reactor only once in a millisecond.
  def self.__wake_due(is_thorough = true)
    __fire_timers if __len(@timers) > 0
    __poll(0.0) if !@parked.empty? && (is_thorough || __clock > @polled_at + 0.001)
  end

  def self.__poll(seconds)
    __due_tickets(seconds).each { |ticket| @parked[ticket]&.__wake }
    @polled_at = __clock
  end

  # The thread whose turn it is. It waits for one if need be.
  def self.__next
    __wake_due(__len(@ready) == 0)
    while __len(@ready) == 0
      __wait_for_any
      __fire_timers
    end
    @ready.shift
  end

  def self.__wait_for_any
    return __poll(__time_to_deadline) unless @parked.empty?

    is_stuck = !@ignores_deadlock && @timers.empty? && @living.all? { |thread, _| thread.__stuck? }
    is_stuck ? main.__interrupt(__deadlock) : __pause(__time_to_deadline)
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

  # In the child of a `fork`, where only this thread goes on. Returns the fibers in which the others have stopped.
  def __outlive_others
    stopped = Thread.__living.filter_map { |thread| thread.__stay_behind unless thread.__current? }
    @scheduler = nil
    @interrupts.clear
    Thread.__begin(self)
    Thread.__set_scheduling(false)
    # The collector would unwind a fiber that nothing refers to.
    Thread.__keep(stopped)
    stopped
  end

  def self.__keep(fibers) = (@left_behind ||= []).concat(fibers)

  def __stay_behind
    @is_dead = true
    @among&.delete(self)
    @waiting = @scheduler = nil
    @fiber
  end

  # Joins a list of waiters, from which `fork` may have to take it.
  def __line_up(waiters) = (@among = waiters)[self] = true

  def __current? = __identical?(self, Thread.current)
  def __fiber = __current? ? Fiber.current : @fiber
  def __timed? = @waiting == :system || !@timer.nil?
  def __stuck? = @waiting == :thread

  # Makes a waiting thread ready.
  def __wake
    return if @waiting.nil?

    @waiting = nil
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

  # In the middle of a built-in method, where no trap may run.
  def __raise_if_due
    Thread.__fire_timers
    __handle_interrupts(false) unless @interrupts.any?(Integer)
  end

  # A turn of a wait in which no other thread can run. Returns how long it may then block.
  def __idle
    Thread.__wake_due
    __handle_interrupts(true)
    Thread.__time_to_deadline
  end

  # Waits for the operating system: until the reactor gives `ticket`, or for `seconds`. Either may be `nil`.
  def __park(ticket, seconds)
    Thread.__parked[ticket] = self if ticket
    __wait(seconds && __clock + seconds, :system)
  ensure
    Thread.__parked.delete(ticket)
  end

  # Waits until `deadline` or until it is woken. `reason` is `:thread` if only another thread can do that.
  def __wait(deadline, reason = :thread)
    return if __handle_interrupts(true)
    return __wait_alone(deadline) unless __can_switch?

    begin
      @waiting = reason
      @timer = Thread.__add_timer(deadline, self) if deadline
      __give_way
    ensure
      @waiting = nil
      Thread.__remove_timer(@timer) if @timer
      @timer = nil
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

  # Waits for `blocker` as one of `waiters`, a list from `__new_waiters`.
  def __wait_in(waiters, blocker, deadline)
    return __wait_among(waiters, deadline) unless __current_scheduler

    Fiber.current.__block_in(waiters, @scheduler, blocker, deadline && [deadline - __clock, 0.0].max)
  end

  def __wait_among(waiters, deadline)
    __line_up(waiters)
    __wait(deadline)
    is_finished = true
  ensure
    # A wake-up that this thread cannot use goes to the next.
    Thread.__take_first(waiters)&.__wake unless waiters.delete(self) || is_finished
  end

  # Threads in the order in which they began to wait. Any of them can leave in constant time.
  def self.__new_waiters = {}.compare_by_identity
  def self.__take_first(waiters) = (waiters.shift[0] if waiters && !waiters.empty?)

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
