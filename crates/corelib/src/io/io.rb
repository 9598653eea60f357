# IO's methods that are made of others, and Kernel's shorthands for them.
class IO
  def self.pipe(*encodings, **options)
    reader, writer = ends = __identical?(self, IO) ? __pipe : __pipe_by_initialize
    ends.each(&:binmode) if options[:binmode]
    reader.set_encoding(*encodings, **options) if encodings[0]
    return ends unless block_given?

    begin
      yield reader, writer
    ensure
      ends.each(&:close)
    end
  end

  # A subclass's own `initialize` is called, though its `new` is not.
  def self.__pipe_by_initialize
    ends = IO.__pipe.zip([File::RDONLY, File::WRONLY]).map do |plain, access|
      plain.autoclose = false
      allocate.tap { |own| own.__send__(:initialize, plain.fileno, access) }
    end
    ends[1].sync = true
    ends
  end

  def self.copy_stream(source, target, length = nil, offset = nil)
    length &&= __as_index(length)
    offset &&= __as_index(offset)
    __as_stream(source, "rb", :readpartial, :read) do |from|
      raise ArgumentError, "cannot specify src_offset for non-IO" if offset && !(IO === from)

      from.read(0) if IO === from
      __as_stream(target, "wb", :write, :write) { |to| __copy(from, to, length, offset) }
    end
  end

  # Yields `object` if it can be used as a stream, and otherwise the file that it names.
  def self.__as_stream(object, mode, ability, other_ability, &block)
    return yield(object) if IO === object

    # A stream's `to_io` may be only a part of it, as for ARGF, or hold other bytes, as for a gzip file.
    is_stream = __responds?(object, ability) || __responds?(object, other_ability)
    return yield(object) if is_stream && !__responds?(object, :to_path)

    __responds?(object, :to_io) ? yield(object.to_io) : File.open(object, mode, &block)
  end

  def self.__copy(from, to, length, offset)
    copied = 0
    while (size = length ? [length - copied, 65_536].min : 65_536) > 0
      break unless (bytes = __next_piece(from, size, offset && (offset + copied)))

      IO === to ? to.__write_bytes(bytes) : to.write(bytes)
      copied += bytes.bytesize
    end
    to.flush if IO === to
    copied
  end

  def self.__next_piece(from, size, offset)
    return from.pread(size, offset) if offset

    buffer = String.new
    (__responds?(from, :readpartial) ? from.readpartial(size, buffer) : from.read(size, buffer)) && buffer
  rescue EOFError
    nil
  end

  def to_io = self

  # The system needs no advice, so this only checks it.
  def advise(advice, offset = 0, length = 0)
    raise TypeError, "wrong argument type #{__class_name_of(advice)} (expected Symbol)" unless Symbol === advice

    [offset, length].each { |number| __as_index(number) }
    known = %i[normal sequential random willneed dontneed noreuse].include?(advice)
    raise NotImplementedError, "Unsupported advice: #{advice.inspect}" unless known

    fileno && nil
  end

  def wait(*arguments)
    if arguments.size == 2 && arguments.none?(Symbol)
      raise ArgumentError, "Events must be positive integer!" unless __as_index(arguments[0]) > 0

      return __ready_events(*arguments)
    end
    modes, timeouts = arguments.partition { |argument| Symbol === argument }
    raise ArgumentError, "timeout given more than once" if timeouts.size > 1

    events = modes.empty? ? READABLE : modes.map { |mode| __events_for(mode) }.inject(:|)
    __ready_events(events, timeouts[0]) && self
  end

  def __events_for(mode)
    case mode
    when :r, :read, :readable then READABLE
    when :w, :write, :writable then WRITABLE
    when :rw, :read_write, :readable_writable then READABLE | WRITABLE
    else raise ArgumentError, "unsupported mode: #{mode}"
    end
  end

  def __ready_events(events, timeout)
    if Fiber.current_scheduler && !(events.anybits?(READABLE) && __has_read_ahead?)
      ready = Thread.current.__call_io_hook(:io_wait, self, events, timeout)
      return ready == true ? events : (ready if ready && ready != 0)
    end
    kinds = [READABLE, WRITABLE, PRIORITY]
    ready = IO.select(*kinds.map { |kind| [self] if events.anybits?(kind) }, timeout)
    ready && kinds.zip(ready).sum { |kind, list| kind * list.size }
  end
end

module Kernel
  def display(port = $stdout)
    port.write(self)
    nil
  end

  module_function

  def gets(...) = $_ = __line_source.gets(...)
  def readline(...) = $_ = __line_source.readline(...)
  def readlines(...) = __line_source.readlines(...)
  def select(...) = IO.select(...)
  def Pathname(path) = Pathname === path ? path : Pathname.new(path)

  # `$stdout` need have only `write`, in which case its `putc` is this one.
  def putc(character)
    return $stdout.__send__(:putc, character) unless __identical?(self, $stdout)

    __send__(:write, String === character ? character[0, 1] : (__as_integer(character) & 255).chr)
    character
  end

  def open(path, *arguments, **options, &block)
    return File.open(File.path(path), *arguments, **options, &block) unless __responds?(path, :to_open)

    opened = path.to_open(*arguments, **options)
    return opened unless block

    begin
      yield opened
    ensure
      opened.close if __responds?(opened, :close)
    end
  end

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
