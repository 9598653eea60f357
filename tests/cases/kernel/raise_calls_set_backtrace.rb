class Watched < RuntimeError
  def set_backtrace(lines)
    puts "set to #{lines.size} lines"
    super
  end
end

def fail_deep = raise(Watched)

begin
  begin
    fail_deep
  rescue Watched
    raise
  end
rescue Watched => e
  p e.backtrace.size, e.backtrace_locations.map(&:lineno)
end
