# What a TracePoint's block can see and do.
def total(price, count: 1)
  sum = price * count
  sum + 0
end

def divide(number) = 10 / number

def attempt
  yield
rescue StandardError => e
  p [e.class, e.message]
end

TracePoint.new(:call, :return) do |point|
  p [point.event, point.parameters, point.binding.local_variables, point.binding.local_variable_get(:sum), point.self]
end.enable { total(2, count: 3) }

# A debugger changes a local.
TracePoint.new(:line) { |point| point.binding.local_variable_set(:sum, 100) }
  .enable(target: method(:total), target_line: 4) { p total(1) }

raised = []
3000.times { divide(1) }
TracePoint.new(:raise) { |point| raised << [point.raised_exception.class, point.lineno, $!] }.enable do
  3000.times { |index| attempt { divide(2999 - index) } }
  begin
    begin
      raise IOError
    ensure
      raised << :ensure
    end
  rescue IOError
    raised << :rescue
  end
end
p raised

# An exception of the block's own goes on from the event.
attempt { TracePoint.new(:call) { raise "from a call" }.enable { total(1) } }
p(catch(:out) { TracePoint.new(:return) { throw :out, :thrown }.enable { total(1) } })

tracer = TracePoint.new(:line) { |point| attempt { point.return_value } }
attempt { tracer.lineno }
tracer.enable { nil.to_a }
p tracer.enable(target: method(:total)), tracer.enabled?
attempt { tracer.enable }
attempt { tracer.disable { 1 } }
p tracer.disable, tracer
attempt { tracer.enable(target: [].method(:push)) }
attempt { tracer.enable(target: method(:total), target_line: 1) }
attempt { TracePoint.new(:lines) { 1 } }
attempt { TracePoint.allow_reentry { 1 } }

# One that disables itself, and the older one that would have come after it.
heard = []
older = TracePoint.trace(:call) { heard << :older }
newer = TracePoint.trace(:call) { |point| heard << :newer; point.disable; older.disable }
heard.clear
2.times { total(1) }
p heard, newer.enabled?

events = []
set_trace_func(proc { |event, _file, line, id, scope, owner| events << [event, line, id, scope.class, owner] })
divide(5)
set_trace_func(nil)
p events.select { |event| %i[divide /].include?(event[2]) }

# A built-in method is not in the backtrace of its own events.
TracePoint.new(:c_return) { |point| p [point.method_id, caller_locations(1, 1)[0].label] }.enable { "a".upcase }

# A fiber that the block resumes is part of it.
TracePoint.new(:call) { |point| p Enumerator.new { |out| out << [point.method_id, total(1), point.binding.local_variables] }.next }
  .enable { divide(1) }

# What built-in code rescues is no event.
TracePoint.new(:raise) { |point| p point.raised_exception }.enable { p Complex("z", exception: false) }

ends = 0
Thread.report_on_exception = false
TracePoint.new(:thread_end) { ends += 1 }.enable(target_thread: nil) do
  attempt { Thread.new { raise "failed" }.join }
  Thread.new { Thread.exit }.join
end
p ends
attempt { older.dup }

RubyVM::InstructionSequence.compile_option = { specialized_instruction: false }

# gc-stress: 7
