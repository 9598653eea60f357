# Linux's own errors have classes, and those of other systems can be named in a `rescue`.
p Errno::EREMOTEIO::Errno, SystemCallError.new(Errno::ENOMEDIUM::Errno).class, Errno::EDEADLOCK, Errno::ENOATTR
p Errno::NOERROR::Errno, SystemCallError.new(0).class, Errno.constants.size

begin
  File.read("no such file")
rescue Errno::EAUTH
  puts "foreign"
rescue Errno::ENOENT => e
  p e.class
end
