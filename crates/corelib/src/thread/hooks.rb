# Fiber schedulers. In a fiber that is not blocking, a wait is handed to the scheduler of its thread.
#
# Such a fiber stands in a list of waiters where its thread would, and is woken as that is.
class Fiber
  def self.scheduler = Thread.current.__scheduler
  def self.current_scheduler = Thread.current.__current_scheduler

  def self.set_scheduler(scheduler)
    missing = scheduler && %i[block unblock io_wait kernel_sleep].find { |name| !scheduler.respond_to?(name) }
    raise ArgumentError, "Scheduler must implement ##{missing}" if missing

    is_incomplete = scheduler && !scheduler.respond_to?(:fiber_interrupt)
    __warn_always("Scheduler should implement #fiber_interrupt") if is_incomplete
    Fiber.__note_scheduler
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
    @among = waiters
    @waiting_thread = Thread.current
    waiters[self] = true
  end

  # A fiber whose scheduler is gone, as after a `fork`, passes the wake-up on.
  def __wake
    return @scheduler.unblock(@blocker, self) if __identical?(@scheduler, @waiting_thread.__scheduler)

    Thread.__take_first(@among)&.__rouse
  end

  def __rouse = __wake
end

class Thread
  def __scheduler = @scheduler
  def __current_scheduler = (@scheduler unless @scheduler.nil? || Fiber.current.blocking?)
  def __scheduler_with(hook) = (@scheduler if __current_scheduler && __responds?(@scheduler, hook))

  def __replace_scheduler(scheduler)
    @scheduler.respond_to?(:scheduler_close) ? @scheduler.scheduler_close : __close_scheduler if @scheduler
    scheduler
  ensure
    Thread.__forget_users_under(@scheduler) if @scheduler
    @scheduler = scheduler
  end

  def __close_scheduler = (@scheduler.close if @scheduler.respond_to?(:close))

  def __closing_scheduler
    yield
  ensure
    __replace_scheduler(nil) if @scheduler && !__stopping?
  end

  def __sleep_with_scheduler(arguments)
    start = __clock
    @scheduler.kernel_sleep(*arguments)
    (__clock - start).round
  end
end

# The hooks for streams. A fiber that is in one is a *user* of the IO, and is interrupted if that is closed.
class Thread
  # For each IO, its users with their schedulers.
  def self.__io_users = @io_users ||= {}.compare_by_identity

  # Those who wait for a user to leave, or for a write to end.
  def self.__io_waiters = @io_waiters ||= __new_waiters
  def self.__wake_io_waiters = (__take_first(@io_waiters).__wake while @io_waiters && !@io_waiters.empty?)
  def __wait_for_users_of(io) = __wait_in(Thread.__io_waiters, io, nil)

  def self.__remove_user(io, fiber)
    users = __io_users[io] or return
    users.delete(fiber)
    __io_users.delete(io) if users.empty?
    __wake_io_waiters
  end

  def self.__forget_users_under(scheduler)
    __io_users.to_a.each do |io, users|
      users.to_a.each { |fiber, own| __remove_user(io, fiber) if __identical?(own, scheduler) }
    end
  end

  def __call_io_hook(hook, io, *arguments)
    fiber = Fiber.current
    is_new_user = __responds?(@scheduler, :fiber_interrupt) && !Thread.__io_users[io]&.key?(fiber)
    (Thread.__io_users[io] ||= Thread.__new_waiters)[fiber] = @scheduler if is_new_user
    @scheduler.__send__(hook, io, *arguments)
  ensure
    Thread.__remove_user(io, fiber) if is_new_user && !__stopping?
  end

  # Each user has left by the end, so that no scheduler goes on watching a number that is free. Only a fiber that
  # would block their own scheduler does not wait for that.
  def __interrupt_users_of(io)
    users = Thread.__io_users[io] or return
    users.to_a.each do |fiber, scheduler|
      next if __identical?(fiber, Fiber.current) || !users.key?(fiber)

      scheduler.fiber_interrupt(fiber, IOError.new("stream closed in another thread"))
      next if __identical?(scheduler, @scheduler) && !__current_scheduler

      __wait_for_users_of(io) while users.key?(fiber)
    end
  end

  # Up to `length` bytes, from `position` if one is given. A failure is the negative of its number.
  def __read_with_scheduler(io, length, *position)
    bytes = "\0".b * length
    hook = position.empty? ? :io_read : :io_pread
    count = IO::Buffer.__lend(bytes, 0) { |buffer| __as_index(__call_io_hook(hook, io, buffer, *position, 0, 0)) }
    count < 0 ? count : bytes.byteslice(0, count)
  end

  # Writes some of the frozen `bytes` from `start` on, and says how many, or else as above.
  def __write_with_scheduler(io, bytes, start, *position)
    hook = position.empty? ? :io_write : :io_pwrite
    count = IO::Buffer.__lend(bytes, start) { |buffer| __as_index(__call_io_hook(hook, io, buffer, *position, 0, 0)) }
    [count, bytes.bytesize - start].min
  end
end
