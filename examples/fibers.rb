# Fibers, closures, exceptions and big integers.
fibonacci = Fiber.new do
  a, b = 0, 1
  loop do
    Fiber.yield a
    a, b = b, a + b
  end
end

class TooLarge < StandardError; end

begin
  1.step do |position|
    number = fibonacci.resume
    raise TooLarge, "number #{position} has 31 digits" if number >= 10**30

    puts "#{position}: #{number}" if position % 25 == 0
  end
rescue TooLarge => e
  puts "stopped: #{e.message}"
end
