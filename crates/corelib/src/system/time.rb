# Instants, for measuring intervals. There is no calendar.
class Time
  def self.now = allocate.__start_at(__now)

  def initialize(*date)
    raise NotImplementedError, "Time has no calendar" unless date.empty?

    __start_at(Time.__now)
  end

  def __start_at(nanoseconds)
    @nanoseconds = nanoseconds
    self
  end

  def __nanoseconds = @nanoseconds || raise(TypeError, "uninitialized Time")

  def to_i = __nanoseconds / 1_000_000_000
  def to_f = __nanoseconds / 1e9
  def nsec = __nanoseconds % 1_000_000_000
  def usec = nsec / 1000
  def hash = __nanoseconds.hash
  def eql?(other) = Time === other && __nanoseconds == other.__nanoseconds
  def <=>(other) = (__nanoseconds <=> other.__nanoseconds if Time === other)
  def +(other) = Time.allocate.__start_at(__nanoseconds + (__as_float(other) * 1e9).round)
  def -(other) = Time === other ? (__nanoseconds - other.__nanoseconds) / 1e9 : self + -__as_float(other)
  def to_s = raise(NotImplementedError, "Time has no calendar")
end
