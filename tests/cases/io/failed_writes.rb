# What a failed flush could not write is still there for the next, and a failure at `close` is raised.
require "rbconfig"
require_relative "fixtures/scratch"

child = <<~RUBY
  trap("XFSZ", "IGNORE")
  File.open("log", "a") do |file|
    file.puts "row 1"
    begin
      file.flush
    rescue Errno::EFBIG => e
      p e.class
      File.truncate("log", 0)
      retry
    end
    file.puts "row 2"
  end
RUBY
File.write("log", "x" * 2048)
puts IO.popen(["sh", "-c", 'ulimit -f 1; exec "$0" -e "$1"', RbConfig.ruby, child], &:read)
p File.read("log")

puts IO.popen(["sh", "-c", 'ulimit -f 0; exec "$0" -e "$1"', RbConfig.ruby, <<~RUBY], &:read)
  trap("XFSZ", "IGNORE")
  file = File.open("full", "w") << "x"
  puts((file.close rescue $!.message), file.closed?)
RUBY

# The descriptor is gone by the time its second owner closes it.
first = File.open("log")
second = IO.new(first.fileno)
first.close
fails { second.close }
