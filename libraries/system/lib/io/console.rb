# The process's terminal, its cursor, and reading a key or a password. The terminal's settings are changed in Rust.
class IO
  def self.console
    terminal = IO.instance_variable_get(:@console)
    return terminal if terminal && !terminal.closed?

    IO.instance_variable_set(:@console, File.open("/dev/tty", "r+").tap { |file| file.sync = true })
  rescue SystemCallError
    nil
  end

  # A read waits in the reactor, where the terminal's own timer does not end it.
  def getch(min: nil, time: nil, intr: false)
    raw(min: 1, intr:) { getc if wait_readable(time || (0 if min == 0)) }
  end

  def getpass(prompt = nil)
    screen = equal?($stdin) ? $stderr : self
    screen.print(prompt)
    begin
      noecho(&:gets)&.chomp
    ensure
      screen.puts
    end
  end

  def beep = self << "\a"
  def goto(row, column) = self << "\e[#{row + 1};#{column + 1}H"
  def goto_column(column) = self << "\e[#{column + 1}G"
  def clear_screen = erase_screen(2).goto(0, 0)

  # The letters that end each sequence, for a positive count and for a negative one.
  moves = { cursor_up: "AB", cursor_down: "BA", cursor_right: "CD", cursor_left: "DC" }
  moves.merge(scroll_forward: "ST", scroll_backward: "TS").each do |name, codes|
    define_method(name) { |count| count.zero? ? self : self << "\e[#{count.abs}#{codes[count > 0 ? 0 : 1]}" }
  end

  { erase_line: [2, "line erase", "K"], erase_screen: [3, "screen erase", "J"] }.each do |name, (most, title, code)|
    define_method(name) do |mode|
      raise ArgumentError, "wrong #{title} mode: #{mode}" unless [nil, *0..most].include?(mode)

      self << "\e[#{mode || 0}#{code}"
    end
  end

  def cursor
    raw do
      syswrite("\e[6n")
      gets("R")&.match(/(\d+);(\d+)R\z/)&.captures&.map { |place| place.to_i - 1 }
    end
  end

  def cursor=(place)
    goto(*place)
  end
end

require "stringio/console" if defined?(StringIO::VERSION)
