# The process's terminal, and reading a key or a password. The terminal's settings are changed in Rust.
class IO
  def self.console
    terminal = IO.instance_variable_get(:@console)
    return terminal if terminal && !terminal.closed?

    IO.instance_variable_set(:@console, File.open("/dev/tty", "r+").tap { |file| file.sync = true })
  rescue SystemCallError
    nil
  end

  def getch(**options) = raw(**options, &:getc)

  def getpass(prompt = nil)
    screen = equal?($stdin) ? $stderr : self
    screen.print(prompt)
    begin
      noecho(&:gets)&.chomp
    ensure
      screen.puts
    end
  end
end
