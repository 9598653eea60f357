# frozen_string_literal: true

# Gives an object a Monitor of its own.
module MonitorMixin
  # A condition that waits with its monitor released, however often that was entered.
  class ConditionVariable
    def initialize(monitor)
      @monitor = monitor
      @condition = Thread::ConditionVariable.new
    end

    def wait(timeout = nil) = owned { @monitor.wait_for_cond(@condition, timeout) }
    def wait_while = (wait while yield)
    def wait_until = (wait until yield)
    def signal = owned { @condition.signal }
    def broadcast = owned { @condition.broadcast }

    private

    def owned
      @monitor.mon_check_owner
      yield
    end
  end

  def self.extended(object) = object.__send__(:mon_initialize)

  def initialize(...)
    super(...)
    mon_initialize
  end

  def mon_enter = @mon_data.enter
  def mon_exit = @mon_data.exit
  def mon_try_enter = @mon_data.try_enter
  def mon_locked? = @mon_data.mon_locked?
  def mon_owned? = @mon_data.mon_owned?
  def mon_synchronize(&block) = @mon_data.synchronize(&block)
  def new_cond = (@mon_data ||= Monitor.new).new_cond

  alias try_mon_enter mon_try_enter
  alias synchronize mon_synchronize

  private

  def mon_check_owner = @mon_data.mon_check_owner

  # A copy of the object gets a new monitor here, and the original keeps its own.
  def mon_initialize
    @mon_data = Monitor.new if @mon_data.nil? || (@mon_object_id && @mon_object_id != __id__)
    @mon_object_id = __id__
  end
end
