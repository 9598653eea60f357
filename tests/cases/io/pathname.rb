require_relative "../io/fixtures/scratch"

paths = ["", ".", "..", "/", "a", "a/", "a/b", "/a/../..", "./a//b/.", "../a", "a/..", "/a/b.tar.gz"].map { Pathname(it) }
paths.each do |path|
  p [path, path.cleanpath, path.cleanpath(true), path.parent, path.sub_ext(".x")].map(&:to_s)
  p path.descend.map(&:to_s), paths.map { |other| (path + other).to_s }
end
p Pathname("/a/b/c").relative_path_from("/a/x"), Pathname("a").join("b", "/c", "d"), Pathname("ab").sub(/a(.)/) { $1 * 2 }
p %w[a.b a/b a].map { Pathname(it) }.sort, { Pathname("a") => 1 }[Pathname("a")]
fails { Pathname("/a").relative_path_from("b") }

file = Pathname("x/y").mkpath / "z.txt"
file.write("one\ntwo\n")
p file.readlines(chomp: true), file.size, file.dirname.children, Pathname("x").glob("**/*"), file.delete, file.exist?
