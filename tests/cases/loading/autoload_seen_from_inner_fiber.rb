path = "#{__dir__}/fixtures/looks_from_enumerator.rb"
autoload :Looked, path
Fiber.new { require path }.resume
p Looked
