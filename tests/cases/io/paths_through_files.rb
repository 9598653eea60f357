# `..` may leave a file, as it does in `File.realpath("../lib", __FILE__)`.
require "pathname"

own = File.realpath(__FILE__)
p File.realpath("..", own) == File.dirname(own), File.realpath("../../io/../io/fixtures/", own) == "#{File.dirname(own)}/fixtures"
p File.realdirpath("../missing", own) == "#{File.dirname(own)}/missing", Pathname.new("#{own}/..").realpath.directory?

["..more", "../missing"].each do |path|
  File.realpath(path, own)
rescue SystemCallError => e
  p e.class
end
