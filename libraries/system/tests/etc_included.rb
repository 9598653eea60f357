# Etc's functions in a class that includes it, and one pass at a time over a list.
require "etc"

p Class.new { include Etc }.new.then { [it.respond_to?(:getpwuid), it.send(:getpwuid, 0).uid] }
begin
  Etc.group { Etc.group { nil } }
rescue RuntimeError => e
  p e
end
p Etc.group { break :again }
