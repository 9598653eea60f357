require_relative "fixtures/scratch"

File.write("a", "1\n2\n")
File.write("b", "3")
ARGV.replace(%w[a b])
p [$_, $., ARGF.file.lineno, $FILENAME, ARGF.eof?] while gets
p ARGV, gets

both = ARGF.class.new("a", "b")
p both.read(3), both.getc, both.read, both.read, ARGF.class.new("b", "a").readlines(chomp: true)
p DATA.class, DATA.read
__END__
the rest
