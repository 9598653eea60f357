# How a child ended, and how long processes have run.
module Process
  Tms = Struct.new(:utime, :stime, :cutime, :cstime)

  # The thread that `Process.detach` gives.
  class Waiter < Thread
    singleton_class.undef_method(:new)

    def pid = self[:pid]
  end

  # The bits are the system's: a signal in the low seven, and an exit status or a stopping signal in the next byte.
  class Status
    private_class_method :new

    attr_reader :pid, :to_i

    def initialize(pid, bits)
      @pid = pid
      @to_i = bits
    end

    def ==(other) = to_i == (other.is_a?(Status) ? other.to_i : other)
    def exited? = to_i.nobits?(0x7F)
    def stopped? = to_i & 0xFF == 0x7F
    def signaled? = !exited? && !stopped?
    def coredump? = signaled? && to_i.anybits?(0x80)
    def exitstatus = (to_i >> 8 if exited?)
    def stopsig = (to_i >> 8 if stopped?)
    def termsig = (to_i & 0x7F if signaled?)
    def success? = (to_i.zero? if exited?)
    def inspect = "#<#{self.class}: #{self}>"

    def to_s
      return "pid #{pid} exit #{exitstatus}" if exited?

      number = stopsig || termsig
      name = Signal.signame(number)
      signal = name ? "SIG#{name} (signal #{number})" : "signal #{number}"
      "pid #{pid} #{"stopped " if stopped?}#{signal}#{" (core dumped)" if coredump?}"
    end
  end
end
