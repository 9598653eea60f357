# A set of threads. A new thread joins the group of the one that made it.
class ThreadGroup
  def list = Thread.list.select { |thread| __identical?(self, thread.group) }
  def enclosed? = @is_enclosed ? true : false

  def enclose
    @is_enclosed = true
    self
  end

  def add(thread)
    raise ThreadError, "can't move to the frozen thread group" if frozen?
    raise ThreadError, "can't move to the enclosed thread group" if enclosed?
    raise ThreadError, "can't move from the enclosed thread group" if thread.group&.enclosed?

    thread.__move_to(self)
    self
  end
end
