require_relative "fixtures/scratch"

Dir.mkdir("a")
Dir.mkdir("a/b")
%w[a.rb a/x.rb a/y.txt a/b/z.rb a/.hidden].each { |name| File.write(name, name) }
File.symlink("a", "link")
File.link("a.rb", "twin")

%w[* **/* **/*.rb **/ a/{y,x}.* a/[w-x].?? */b **/.* a/b/../*.rb link/*.rb nothing/*].each do |pattern|
  p Dir.glob(pattern)
end
p Dir.glob("*", File::FNM_DOTMATCH, base: "a"), Dir["a/*.rb", "*.rb"], Dir.children("a").sort, Dir.entries("a/b").sort
p Dir.open("a/b") { |dir| dir.each_child.to_a }, Dir.empty?("a"), Dir.chdir("a") { File.exist?("x.rb") }

p File.fnmatch("*.rb", "a/x.rb"), File.fnmatch("*.rb", "a/x.rb", File::FNM_PATHNAME), File.fnmatch("*", ".x")
p File.fnmatch("**/z.*", "a/b/z.rb", File::FNM_PATHNAME)
p File.fnmatch("{a,B}", "b", File::FNM_EXTGLOB | File::FNM_CASEFOLD)

p %w[a a.rb link].map { |name| File.ftype(name) }, File.readlink("link"), File.identical?("a.rb", "twin")
p File.realpath("link/x.rb") == File.expand_path("a/x.rb", File.realpath(".")), File.stat("twin").nlink
File.chmod(0o640, "a.rb")
File.utime(Time.at(1), Time.at(86_400, 5, :nsec), "a.rb")
stat = File.stat("a.rb")
p stat.mode.to_s(8), stat.mtime.utc, stat.size, stat.file?, stat.world_readable?, FileTest.zero?("a.rb"), test("d", "a")
p File.truncate("a.rb", 0), File.size?("a.rb"), File.rename("a.rb", "b.rb"), File.delete("b.rb", "twin")

fails { Dir.mkdir("a") }
fails { Dir.rmdir("a") }
fails { File.rename("missing", "x") }
fails { File.size("missing") }
fails { Dir.children("missing") }
