# While an autoload's file is being required directly, its constant counts as not yet defined.
autoload :Gadget, "#{__dir__}/fixtures/gadget.rb"
require_relative "fixtures/gadget"
p Gadget

# An autoload of the file that is being required is ignored.
require_relative "fixtures/my_gem"
p MyGem

# A file that fails can be tried again.
$tries = 0
autoload :Flaky, "#{__dir__}/fixtures/flaky.rb"
begin
  Flaky
rescue RuntimeError => e
  puts e.message
end
p Flaky.ready?, $tries
