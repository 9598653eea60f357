# ARGF reads the files that ARGV names as one stream, or standard input if there are none.
ARGF.class.class_eval do
  include Enumerable

  attr_reader :argv, :lineno

  def initialize(*argv)
    @argv = argv
    @lineno = 0
    # What is being read or was read last, and whether it has more to give.
    @file = nil
    @active = false
  end

  def to_s = "ARGF"
  alias_method :inspect, :to_s

  def lineno=(number)
    $. = number
    @lineno = $.
  end

  def inplace_mode = $-i

  def inplace_mode=(extension)
    $-i = extension && -extension.to_str
  end

  def file
    advance
    @file || $stdin
  end

  def to_io = file.to_io
  def filename = file.equal?($stdin) ? "-" : @file.path
  alias_method :path, :filename

  def fileno = current("").fileno
  alias_method :to_i, :fileno
  def pos = current(" to tell").pos
  alias_method :tell, :pos
  def seek(offset, whence = IO::SEEK_SET) = current(" to seek").seek(offset, whence)

  def pos=(offset)
    current(" to set position").pos = offset
  end

  def rewind
    self.lineno -= current(" to rewind").lineno
    @file.rewind
  end

  def eof? = advance ? @file.eof? : raise(IOError, "closed stream")
  alias_method :eof, :eof?
  def closed? = file.closed?
  def binmode? = @binary == true

  def binmode
    @binary = true
    @file.binmode if @active && !@file.closed?
    self
  end

  def set_encoding(...)
    current(" to set encoding").set_encoding(...)
    @encodings = [@file.external_encoding, @file.internal_encoding]
    self
  end

  def external_encoding = binmode? ? Encoding::BINARY : @encodings&.first || Encoding.default_external
  def internal_encoding = @encodings ? @encodings[1] : Encoding.default_internal

  def skip
    finish if @active
    self
  end

  def close
    finish if advance
    @lineno = 0 if argv.empty?
    self
  end

  def read(length = nil, buffer = nil)
    text = nil
    buffer&.clear
    while advance
      piece = @file.read(length && (length - text.to_s.bytesize))
      text = text ? text << piece : piece if piece
      break if length && text.to_s.bytesize >= length

      finish
      break if exhausted?
    end
    buffer && text ? buffer.replace(text) : text
  end

  def readpartial(length, buffer = nil) = read_some(buffer, true) { @file.readpartial(length, buffer) }

  def read_nonblock(length, buffer = nil, exception: true)
    read_some(buffer, exception) { @file.read_nonblock(length, buffer, exception: exception) }
  end

  def getc = next_item(&:getc)
  def getbyte = next_item(&:getbyte)
  def readchar = getc || raise(EOFError, "end of file reached")
  def readbyte = getbyte || raise(EOFError, "end of file reached")

  def each_line(*arguments, **options)
    return enum_for(:each_line, *arguments, **options) unless block_given?

    while (line = next_line(*arguments, **options))
      yield line
    end
    self
  end
  alias_method :each, :each_line

  def readlines(...) = each_line(...).to_a
  alias_method :to_a, :readlines

  { each_byte: :getbyte, each_char: :getc }.each do |name, reader|
    define_method(name) do |&block|
      next enum_for(name) unless block

      while (item = __send__(reader))
        block.call(item)
      end
      self
    end
  end

  def each_codepoint = block_given? ? each_char { |character| yield character.ord } : enum_for(:each_codepoint)

  def to_write_io = @output || raise(IOError, "not opened for writing")

  %i[write print puts putc printf].each do |name|
    define_method(name) { |*arguments| to_write_io.public_send(name, *arguments) }
  end

  def <<(object) = write(object) && self

  private

  def current(purpose) = advance ? @file : raise(ArgumentError, "no stream#{purpose}")

  # Whether the last file has been finished. Standard input is tried again at each call.
  def exhausted? = !@active && argv.empty?

  # Opens the next file if the last is finished, and returns whether there is one to read.
  def advance
    return true if @active
    return false if argv.empty? && @file && !@standard

    @standard = argv.empty?
    name = @standard ? "-" : File.path(argv.shift)
    @file = name == "-" ? $stdin : File.open(name)
    @file.set_encoding(*@encodings) if @encodings
    @file.binmode if @binary
    begin_editing(name) if inplace_mode && name != "-"
    @active = true
  end

  def finish
    @active = false
    @file.close unless @file.equal?($stdin)
    end_editing if @output
  end

  # The new text goes to a file beside the old, which it replaces only once it is whole.
  def begin_editing(name)
    @edited = File.expand_path(name)
    @output = File.new("#{@edited}.#{Process.pid}.new", "wx", 0o600)
    @output.chmod(@file.stat.mode & 0o777)
    @usual_output = $stdout
    $stdout = @output
    @at_exit ||= at_exit { end_editing(keep: $!.nil? || $!.is_a?(SystemExit)) if @output }
  end

  def end_editing(keep: true)
    output = @output
    @output = nil
    $stdout = @usual_output
    output.close
    return File.delete(output.path) unless keep

    File.rename(@edited, @edited + inplace_mode) unless inplace_mode.to_s.empty?
    File.rename(output.path, @edited)
  end

  def next_item
    while advance
      item = yield @file
      return item if item

      finish
      return if exhausted?
    end
  end

  def next_line(...)
    while advance
      if (line = @file.gets(...))
        $. = @lineno += 1
        return line
      end
      finish
      return if exhausted?
    end
  end

  # The end of a file that is not the last gives an empty string.
  def read_some(buffer, raises)
    buffer&.clear
    begin
      piece = yield if advance
      return piece if piece
    rescue EOFError
      nil
    end
    finish if @active
    return buffer || +"" unless exhausted?

    raise EOFError, "end of file reached" if raises
  end
end

ARGF.__send__(:initialize)
ARGF.instance_variable_set(:@argv, ARGV)
# Until now `gets` has read standard input itself.
ARGF.instance_variable_set(:@lineno, STDIN.lineno) unless STDIN.closed?
