class Point
  attr_accessor :x
end

def builtin_calls(&)
  names = []
  TracePoint.new(:c_call) { names << _1.method_id }.enable(&)
  names
end

point = Point.new
p(builtin_calls { point.send(:x=, 1) && point.send(:x) })
p(builtin_calls { [1, 2].map(&:succ) } - [:map])
p(builtin_calls { [point].each(&:x) } - [:each])

lines = []
tracer = TracePoint.new(:line) { lines << _1.lineno }.freeze
tracer.enable do
  point.x
end
p lines, tracer.enabled?
Marshal.dump(tracer) rescue p $!

def lone(x) = x.to_s
def grouped(x) = (x = x.to_s; x)
lines.clear
TracePoint.new(:line) { lines << _1.lineno if _1.method_id }.enable { lone(1) + grouped(1) }
p lines
