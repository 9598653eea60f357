require "etc"
require "fcntl"
require "io/console"
require "rbconfig"

p Etc.getpwuid(0).name, Etc.getpwnam("root").uid, Etc.nprocessors.positive?, Etc.uname.keys
p IO.popen([RbConfig.ruby, "-e", "print RUBY_DESCRIPTION"], &:read) == RUBY_DESCRIPTION, RbConfig::CONFIG["ruby_version"]
IO.pipe do |reader, writer|
  p writer.fcntl(Fcntl::F_GETFL) & Fcntl::O_ACCMODE == Fcntl::O_WRONLY
  reader.winsize
rescue SystemCallError => e
  p e.class
end

ENV.update("CASE_A" => "1", "CASE_B" => "2")
ENV.delete_if { |name, value| name.start_with?("CASE_") && value == "1" }
p ENV.slice("CASE_A", "CASE_B"), ENV.assoc("CASE_B")
