# What a fiber holds.
class Fiber
  def self.blocking? = current.blocking? && 1
  def self.blocking(&block) = current.__while_blocking(&block)
  def self.[](key) = current.__storage[__as_symbol(key)]

  def self.[]=(key, value)
    value.nil? ? current.__storage.delete(__as_symbol(key)) : current.__storage[__as_symbol(key)] = value
  end

  def blocking? = @is_blocking || __identical?(self, __root)
  def storage = __own && __storage.dup
  def backtrace(start = 0, length = nil) = backtrace_locations(start, length)&.map(&:to_s)
  def backtrace_locations(start = 0, length = nil) = Thread.current.__frames(self, start, length)

  def storage=(storage)
    __own && __store(storage)
  end

  def __storage = @storage ||= {}
  def __locals = @locals ||= {}

  def __own
    __identical?(self, Fiber.current) ||
      raise(ArgumentError, "Fiber storage can only be accessed from the Fiber it belongs to")
  end

  def __store(storage)
    return @storage = nil if storage.nil?

    raise TypeError, "storage must be a hash" unless Hash === storage
    raise FrozenError, "storage must not be frozen" if storage.frozen?
    storage.each_key do |key|
      raise TypeError, "wrong argument type #{__class_name_of(key)} (expected Symbol)" unless Symbol === key
    end
    @storage = storage.dup
  end

  def __while_blocking
    was_blocking = @is_blocking
    @is_blocking = true
    yield self
  ensure
    @is_blocking = was_blocking
  end
end
