# A thread that names a constant while another autoloads it waits until the file has finished.
$opened = Queue.new
autoload :Ledger, "#{__dir__}/fixtures/ledger.rb"
autoload :Entry, "#{__dir__}/fixtures/ledger.rb"
first = Thread.new { Ledger.total }
$opened.pop
others = [Thread.new { Ledger.respond_to?(:total) }, Thread.new { Object.const_get(:Ledger).total }, Thread.new { Entry.total }]
p others.map(&:value), first.value

# Other threads run meanwhile, and the file runs once.
autoload :Ping, "#{__dir__}/fixtures/ping.rb"
order = []
loaders = Array.new(3) { Thread.new { order << Ping::PARTNER } }
Thread.new { order << :bystander }.join
loaders.each(&:join)
p order
