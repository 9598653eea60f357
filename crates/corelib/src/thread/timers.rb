# Deadlines, in a list that is sorted by time. A timer is a deadline, a thread, and what is then done to the thread: it is
# woken, or for an alarm it is interrupted with the arguments of a `raise`.
class Thread
  def self.__add_timer(deadline, thread, alarm = nil)
    deadline = Float::INFINITY if deadline.nan?
    timer = [deadline, thread, alarm]
    @timers.insert(@timers.bsearch_index { |other| __at(other, 0) > deadline } || -1, timer)
    timer
  end

  def self.__remove_timer(timer)
    deadline = __at(timer, 0)
    index = @timers.bsearch_index { |other| __at(other, 0) >= deadline } || __len(@timers)
    while index < __len(@timers) && __at(@timers, index)[0] == deadline
      return @timers.delete_at(index) if __identical?(__at(@timers, index), timer)

      index += 1
    end
  end

  def self.__fire_timers
    now = __clock
    while __len(@timers) > 0 && __at(@timers, 0)[0] <= now
      _, thread, alarm = @timers.shift
      alarm ? thread.__interrupt(alarm) : thread.__wake
    end
  end

  def self.__time_to_deadline = __len(@timers) == 0 ? Float::INFINITY : __at(@timers, 0)[0] - __clock
  def self.__alarm_for?(thread) = @timers.any? { |_, target, alarm| alarm && __identical?(target, thread) }
end
