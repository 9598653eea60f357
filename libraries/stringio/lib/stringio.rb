# What StringIO has only in order to pass for an IO. The rest is in Rust.
class StringIO
  include Enumerable

  VERSION = "3.2.0"
  MAX_LENGTH = (2**63) - 1
  SEEK_SET = IO::SEEK_SET
  SEEK_CUR = IO::SEEK_CUR
  SEEK_END = IO::SEEK_END

  def self.open(*arguments, **options)
    io = new(*arguments, **options)
    return io unless block_given?

    begin
      yield io
    ensure
      io.string = nil
      io.close
    end
  end

  def closed? = closed_read? && closed_write?
  def binmode = set_encoding(Encoding::BINARY)
  def internal_encoding = nil
  def flush = self
  def fsync = 0
  def sync = true
  def tty? = false
  alias isatty tty?
  def pid = nil
  def fileno = nil
  def fcntl(*) = raise(NotImplementedError, "fcntl() function is unimplemented on this machine")
  def inspect = to_s

  def sync=(_flag)
    # There is no buffer.
  end

  def syswrite(object) = write(object)
  def write_nonblock(object, **) = write(object)

  def sysread(length = nil, buffer = nil)
    read(length, buffer) or raise EOFError, "end of file reached"
  end
  alias readpartial sysread

  def read_nonblock(length, buffer = nil, exception: true) = exception ? sysread(length, buffer) : read(length, buffer)
end

require "stringio/console" if IO.method_defined?(:getch)
