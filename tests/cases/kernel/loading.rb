# `require`, `autoload` and the path helpers.
$LOAD_PATH.unshift File.join(__dir__, "fixtures")
autoload :Counted, "counted"
p defined?(Counted), $runs, Counted::NAME, require("counted"), require_relative("fixtures/counted.rb"), $runs
begin
  require "no/such/library"
rescue LoadError => e
  p e.message.start_with?("cannot load such file -- no/such/library"), e.path
end
p File.read(File.join(__dir__, "fixtures", "counted.rb"), 5), File.exist?("fixtures"), File.file?("fixtures")

p ["/a/b.tar.gz", "a//b//", "/", "", ".rc", "//a"].map { [File.dirname(it), File.basename(it, ".*"), File.extname(it)] }
p File.join("a/", "/b", ["c", ""]), File.expand_path("../x/./y", "/a/b"), File.dirname("/a/b/c", 2)
ENV["INLAY_CASE"] = "1"
p ENV.fetch("INLAY_CASE"), ENV.to_h.key?("INLAY_CASE"), ENV.delete("INLAY_CASE"), ENV.fetch("INLAY_CASE", :none)
