# Reading by lines, and the printing methods that are a line of Ruby.
class IO
  def gets(separator = $/, limit = nil, chomp: false) = $_ = __next_line(separator, limit, chomp)

  def readline(separator = $/, limit = nil, chomp: false)
    ($_ = __next_line(separator, limit, chomp)) or raise EOFError, "end of file reached"
  end

  def each_line(separator = $/, limit = nil, chomp: false)
    return enum_for(:each_line, separator, limit, chomp:) unless block_given?
    raise ArgumentError, "invalid limit: 0 for each_line" if separator == 0 || limit == 0

    while (line = __next_line(separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(separator = $/, limit = nil, chomp: false)
    lines = []
    each_line(separator, limit, chomp:) { |line| __push(lines, line) }
    lines
  end

  def __next_line(separator, limit, chomp)
    return __next_line($/, separator, chomp) if Integer === separator

    line = __read_line(separator, limit)
    line && chomp && separator ? line.chomp(separator) : line
  end

  def <<(object)
    write(object)
    self
  end

  def printf(*arguments)
    write(Kernel.format(*arguments)) unless arguments.empty?
    nil
  end

  def putc(character)
    write(String === character ? character[0] : (__as_integer(character) & 255).chr)
    character
  end

  def to_io = self

  def self.readlines(path, separator = $/, chomp: false) = read(path).lines(separator, chomp:)

  def self.foreach(path, separator = $/, chomp: false, &block)
    return enum_for(:foreach, path, separator, chomp:) unless block

    read(path).each_line(separator, chomp:, &block)
    nil
  end
end

module Kernel
  def display(port = $stdout)
    port.write(self)
    nil
  end

  module_function

  def gets(...) = $stdin.gets(...)
  def readline(...) = $stdin.readline(...)
  def readlines(...) = $stdin.readlines(...)
  def putc(character) = $stdout.putc(character)

  def printf(*arguments)
    return if arguments.empty?

    port = String === arguments[0] ? $stdout : arguments.shift
    port.write(Kernel.format(*arguments))
    nil
  end

  def warn(*messages, uplevel: nil, category: nil)
    return if $VERBOSE.nil? || (messages = messages.flatten).empty?

    text = uplevel ? __warning_prefix(uplevel) : +""
    messages.each do |message|
      text << (line = "#{message}")
      text << "\n" unless line.end_with?("\n")
    end
    __warn(text, category)
  end
end
