# Locks. Each belongs to a fiber, and is free again once that fiber's thread has ended.
class Thread
  class Mutex
    def initialize
      @owner = @holder = @waiters = nil
    end

    def locked? = @owner ? @holder.alive? : false
    def owned? = __identical?(@owner, Fiber.current)

    def try_lock
      return false if @owner && locked?

      @owner = Fiber.current
      @holder = Thread.current
      true
    end

    def lock
      __refuse_in_trap
      __wait_for_holder until try_lock
      self
    end

    def unlock
      return __release if owned?

      raise ThreadError, "Attempt to unlock a mutex which is #{locked? ? "locked by another thread/fiber" : "not locked"}"
    end

    def synchronize
      raise ThreadError, "must be called with a block" unless block_given?

      __refuse_in_trap
      __wait_for_holder until try_lock
      fiber = @owner
      begin
        yield
      ensure
        @owner.equal?(fiber) ? __release : __stopping? || unlock
      end
    end

    def sleep(timeout = nil)
      seconds = timeout && __interval(timeout)
      unlock
      begin
        deadline = seconds && __clock + seconds
        thread = Thread.current
        slept = thread.__current_scheduler ? thread.__sleep_with_scheduler([timeout]) : thread.__sleep(seconds, :thread)
        slept unless deadline && __clock >= deadline
      ensure
        Thread.current.__masking({ Object => :never }) { lock } unless __stopping?
      end
    end

    def __release
      @owner = @holder = nil
      Thread.__take_first(@waiters)&.__wake if @waiters
      self
    end

    def __free_from(thread) = (__release if __identical?(@holder, thread))

    def __wait_for_holder
      raise ThreadError, "deadlock; recursive locking" if owned?
      raise ThreadError, "deadlock; lock already owned by another fiber belonging to the same thread" if
        @holder.__current? && !@holder.__current_scheduler

      Thread.__contended[self] = true
      Thread.current.__wait_in(@waiters ||= Thread.__new_waiters, self, nil)
    ensure
      Thread.__contended.delete(self) if @waiters&.empty?
    end
  end

  class ConditionVariable
    def wait(mutex, timeout = nil)
      @waiters ||= Thread.__new_waiters
      scheduler = Thread.current.__current_scheduler
      waiter = scheduler ? Fiber.current : Thread.current
      scheduler ? waiter.__enter(@waiters, scheduler, mutex) : waiter.__line_up(@waiters)
      mutex.__send__(:sleep, timeout)
    ensure
      @waiters&.delete(waiter)
    end

    def signal
      Thread.__take_first(@waiters)&.__rouse
      self
    end

    def broadcast
      Thread.__take_first(@waiters).__rouse while @waiters && !@waiters.empty?
      self
    end

    def marshal_dump = raise(TypeError, "can't dump #{self.class}")
  end
end

# A lock that its owner can take again. `require "monitor"` adds its conditions and MonitorMixin.
class Monitor
  def mon_locked? = __mutex.locked?
  def mon_owned? = __mutex.owned?

  def enter
    @count = __mutex.lock && 0 unless mon_owned?
    @count += 1
    nil
  end
  alias mon_enter enter

  def try_enter
    return enter.nil? if mon_owned?
    return false unless __mutex.try_lock

    @count = 1
    true
  end
  alias try_mon_enter try_enter
  alias mon_try_enter try_enter

  def exit
    mon_check_owner
    @mutex.unlock if (@count -= 1) == 0
    nil
  end
  alias mon_exit exit

  def synchronize
    raise LocalJumpError, "no block given (yield)" unless block_given?

    enter
    begin
      yield
    ensure
      self.exit if mon_owned? || !__stopping?
    end
  end
  alias mon_synchronize synchronize

  def mon_check_owner = (raise ThreadError, "current fiber not owner" unless mon_owned?)
  def new_cond = MonitorMixin::ConditionVariable.new(self)

  def wait_for_cond(condition, timeout)
    count = @count
    condition.__send__(:wait, __mutex, timeout) ? true : false
  ensure
    @count = count
  end

  def __mutex = @mutex ||= Mutex.new
end
