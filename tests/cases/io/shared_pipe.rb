# Threads that write to one full pipe do not cut into each other's writes.
reader, writer = IO.pipe
threads = %w[a b c].map { |letter| Thread.new { 3.times { writer.puts(letter * 200_000) } } }
lines = Array.new(9) { reader.gets(chomp: true) }
threads.each(&:join)
p lines.map { |line| [line.squeeze, line.size] }.tally.sort
