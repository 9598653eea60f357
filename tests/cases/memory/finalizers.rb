# A finalizer runs once with its object's id: after the object dies, or at exit.
SEEN = []
NOTE = ->(id) { SEEN << id }

def doomed = Object.new.tap { |object| ObjectSpace.define_finalizer(object, NOTE) }.object_id
def spared = Object.new.tap { ObjectSpace.define_finalizer(_1, NOTE) }.then { ObjectSpace.undefine_finalizer(_1) }.object_id
def failing = ObjectSpace.define_finalizer(Object.new, ->(_) { raise "ignored" }) && nil

$VERBOSE = nil
ids = Array.new(200) { doomed }
others = Array.new(20) { spared }
20.times { failing }
3.times { GC.start }
p SEEN.size > 150, SEEN.uniq.size == SEEN.size, SEEN - ids, SEEN & others

SURVIVOR = Object.new
ObjectSpace.define_finalizer(SURVIVOR, ->(_) { puts "finalized at exit" })
GC.compact
at_exit { puts "at_exit first" }
p((ObjectSpace.define_finalizer(Object.new.freeze, NOTE) rescue $!.class))
p((ObjectSpace.define_finalizer(Object.new, 1) rescue $!.message))
