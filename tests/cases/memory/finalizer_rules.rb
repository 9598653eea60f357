def litter(finalizer) = 50.times { ObjectSpace.define_finalizer(Object.new, finalizer) }
def Warning.warn(message, **) = puts(message[/finalizer references.*/])

# One that holds its object can never run, which gets a warning.
class Leaky
  def initialize = ObjectSpace.define_finalizer(self, proc {})
end
Leaky.new

begin
  ObjectSpace.define_finalizer(:symbol, proc {})
rescue ArgumentError => e
  puts e.message
end

# Nothing that one does reaches the code that it interrupts.
$VERBOSE = nil
[proc { raise "lost" }, proc { exit }, proc { throw :out }].each do |finalizer|
  p(catch(:out) do
    raise "mine"
  rescue RuntimeError
    litter(finalizer)
    GC.start
    $!.message
  end)
end

# A kill waits for one, and is not lost.
thread = Thread.new do
  litter(proc { sleep 0.001 })
  GC.start
  sleep
end
sleep 0.005
p thread.kill.join.alive?
