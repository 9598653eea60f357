# Fiber schedulers. In a fiber that is not blocking, a wait is handed to the scheduler of its thread.
#
# Such a fiber stands in a list of waiters where its thread would, and is woken as that is.
class Fiber
  def self.scheduler = Thread.current.__scheduler
  def self.current_scheduler = Thread.current.__current_scheduler

  def self.set_scheduler(scheduler)
    missing = scheduler && %i[block unblock io_wait kernel_sleep].find { |name| !scheduler.respond_to?(name) }
    raise ArgumentError, "Scheduler must implement ##{missing}" if missing

    Thread.current.__replace_scheduler(scheduler)
  end

  def self.schedule(...)
    (Thread.current.__scheduler || raise("No scheduler is available!")).fiber(...)
  end

  # Waits in `waiters` until it is woken, or for `seconds` if that is not `nil`.
  def __block_in(waiters, scheduler, blocker, seconds)
    __enter(waiters, scheduler, blocker)
    scheduler.block(blocker, seconds)
    is_finished = true
  ensure
    # A wake-up that this fiber cannot use goes to the next.
    Thread.__take_first(waiters)&.__wake unless waiters.delete(self) || is_finished
  end

  def __enter(waiters, scheduler, blocker)
    @scheduler = scheduler
    @blocker = blocker
    waiters[self] = true
  end

  def __wake = @scheduler.unblock(@blocker, self)
  def __rouse = __wake
end

class Thread
  def __scheduler = @scheduler
  def __current_scheduler = (@scheduler unless @scheduler.nil? || Fiber.current.blocking?)

  def __replace_scheduler(scheduler)
    @scheduler.respond_to?(:scheduler_close) ? @scheduler.scheduler_close : __close_scheduler if @scheduler
    scheduler
  ensure
    @scheduler = scheduler
  end

  def __close_scheduler = (@scheduler.close if @scheduler.respond_to?(:close))

  def __closing_scheduler
    yield
  ensure
    __replace_scheduler(nil) if @scheduler && !__stopping?
  end

  # One wait of a method of `io` for `events`. With none, there is only the time to wait for.
  def __wait_with_scheduler(io, events, seconds)
    events == 0 ? @scheduler.kernel_sleep(seconds) : @scheduler.io_wait(io, events, seconds)
  end

  def __sleep_with_scheduler(arguments)
    start = __clock
    @scheduler.kernel_sleep(*arguments)
    (__clock - start).round
  end
end
