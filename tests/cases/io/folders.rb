require_relative "fixtures/scratch"

Dir.mkdir("inner")
Dir.open("inner") do |folder|
  p Dir.fchdir(folder.fileno) { File.basename(Dir.pwd) }, folder.chdir { File.basename(Dir.pwd) }, Dir.children(".")
  folder.close
  fails { folder.fileno }
end
fails { Dir.fchdir(-1) }
fails { Dir.new("missing") }
Dir.open("inner") do |folder|
  File.write("inner/late", "")
  p folder.sort
end
p %w[//a//b/.. /a/../.. // /a/./b/].map { |path| File.expand_path(path) }, File.expand_path("a", "//")

# A message has the bytes of the path, whatever they are.
begin
  File.stat("\xFF".b)
rescue Errno::ENOENT => e
  p e.message
end
