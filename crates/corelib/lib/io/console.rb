# The process's terminal. `winsize` is in Rust.
class IO
  def self.console
    terminal = IO.instance_variable_get(:@console)
    return terminal if terminal && !terminal.closed?

    IO.instance_variable_set(:@console, File.open("/dev/tty", "r+").tap { |file| file.sync = true })
  rescue SystemCallError
    nil
  end
end
