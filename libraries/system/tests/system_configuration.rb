require "etc"
require "io/console"
require "rbconfig/sizeof"
require "stringio"

def failure
  yield
rescue => e
  puts "#{e.class}: #{e.message}"
end

hard = Process.getrlimit(:NOFILE).last
Process.setrlimit("NOFILE", 200, hard)
p Process.getrlimit(Process::RLIMIT_NOFILE) == [200, hard], Etc.sysconf(Etc::SC_OPEN_MAX)
Process.setrlimit(:CORE, *Process.getrlimit(:CORE))
failure { Process.getrlimit(:nofile) }
failure { Process.getrlimit(99) }
failure { Process.setrlimit(:CORE, "LOTS") }
failure { Etc.sysconf(-1) }
p Etc.confstr(Etc::CS_PATH).include?("/bin")
p RbConfig::SIZEOF.values_at("int", "void*", "uint16_t"), RbConfig::LIMITS.values_at("FIXNUM_MAX", "INT8_MIN", "UINT_MAX", "FLT_MAX")

IO.pipe do |reader, writer|
  writer.goto(1, 2).cursor_up(3).cursor_left(-1).cursor_down(0).scroll_forward(2).goto_column(4).erase_line(nil).clear_screen.beep
  p reader.readpartial(100)
  failure { writer.erase_line(3) }
  reader.timeout = 0.01
  p reader.wait_readable
end
p StringIO.new("é!").getch
