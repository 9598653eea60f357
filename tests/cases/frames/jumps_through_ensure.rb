# break, next, return and throw run each ensure they cross exactly once, innermost
# first, run none that they do not cross, and deliver their value unchanged.
def guarded(name)
  yield
ensure
  $log << name
  [1, 2].each { break } # An unrelated jump must not disturb the one under way.
end

def report(label)
  results = Array.new(100) { $log = []; "#{yield.inspect} #{$log}" }
  puts "#{label}: #{results.uniq.join(" | ")}"
end

def proc_return
  finish = proc { |value| return value }
  guarded(:helper) { finish.call(:early) }
  :late
ensure
  $log << :method
end

def continues_after_break
  found = guarded(:helper) { break "found" }
  $log << :continued
  found
ensure
  $log << :method
end

def while_with_value
  attempts = 0
  result = until false
    begin
      attempts += 1
      raise IOError if attempts == 1
      break attempts * 100
    rescue IOError
      next
    ensure
      $log << attempts
    end
  end
  [result, $!]
ensure
  $log << :method
end

def value_fixed_before_ensure
  value = 1
  return value
ensure
  value = 2
end

report("break") { guarded(:outer) { guarded(:inner) { break :inner_value } } }
report("break across each") { [1, 2].each { |n| guarded(n) { next }; break n * 5 } }
report("return from a proc") { proc_return }
report("method goes on after break") { continues_after_break }
report("loop value") { while_with_value }
report("returned local") { value_fixed_before_ensure }
report("throw across sort_by") { catch(:t) { guarded(:a) { [1, 2].sort_by { guarded(:b) { throw :t, 9 } } } } }
report("break in ensure drops the error") { [1].each { begin; raise "lost"; ensure; break [:won]; end } << $! }

# gc-stress: 1
