reader, writer = IO.pipe
def reader.extra = 1
File.open(__FILE__) { |file| reader.reopen(file) }
p reader.class, reader.respond_to?(:extra), reader.size == File.size(__FILE__)

file = File.open(__FILE__)
p file.reopen(writer).class, writer.reopen(__FILE__, "r").class

def kind(io) = io.is_a?(File)
other, = IO.pipe
p(6000.times.count { |round| (other.reopen(reader) if round == 5000) && nil || kind(other) })

saved = STDOUT.dup
during = File.open(File::NULL, "w") { |null| STDOUT.reopen(null).class }
p during, STDOUT.reopen(saved).class if STDOUT.reopen(saved)
