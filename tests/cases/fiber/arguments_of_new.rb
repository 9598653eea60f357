# A subclass that stands in for Thread passes its arguments on.
p Fiber.new(1, 2) { |*given| given }.resume(3)
