# ioctl, record locks, and a folder by its number.
require "fcntl"
require "tempfile"

bytes_waiting = 0x541B
IO.pipe do |reader, writer|
  writer << "four"
  answer = +""
  p [reader.ioctl(bytes_waiting, answer), answer.unpack1("i"), answer.bytesize]
  reader.ioctl(bytes_waiting, nil)
rescue SystemCallError => e
  p e.class
end

Tempfile.create do |file|
  lock = -> { [Fcntl::F_WRLCK, IO::SEEK_SET, 0, 0, 0].pack("ssx4qqix4") }
  p file.fcntl(Fcntl::F_SETLKW, lock.call)
  Process.wait(fork do
    file.fcntl(Fcntl::F_GETLK, holder = lock.call)
    p holder.unpack1("@24i") == Process.ppid
  end)
end

folder = Dir.for_fd(IO.sysopen(__dir__))
p [folder.path, folder.children.include?(File.basename(__FILE__)), folder.close]
