# A search that would take years lets threads, traps and timeouts in.
require "timeout"
endless = /\A(a|aa)*\1\z/
text = "#{"a" * 200}!"

begin
  Timeout.timeout(0.05) { endless.match?(text) }
rescue Timeout::Error => e
  p e.class
end

[-> { Regexp.new(endless.source, timeout: 0.02) =~ text }, -> { Regexp.timeout = 0.02; text.scan(endless) }].each do |search|
  search.call
rescue Regexp::TimeoutError => e
  p e
ensure
  Regexp.timeout = nil
end

searcher = Thread.new { text.sub(endless, "") }
sleep 0.02
p "other threads search meanwhile"[/s\w+h/], searcher.alive?
p searcher.kill.join.alive?
