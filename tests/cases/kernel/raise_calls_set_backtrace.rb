# A backtrace that is given to `raise` goes through the exception's own `set_backtrace`.
class Trimmed < StandardError
  def set_backtrace(lines) = super(lines.first(1))
end

begin
  raise Trimmed, "short", %w[a.rb:1 b.rb:2]
rescue Trimmed => e
  p e.backtrace
end
p Thread.current.inspect.encoding, Thread.current.native_thread_id.class
