# Dir. An instance lists its folder at the first read after it is opened or rewound.
class Dir
  def self.open(path, encoding: nil)
    dir = new(path, encoding:)
    return dir unless block_given?

    begin
      yield dir
    ensure
      dir.close
    end
  end

  def self.entries(path, encoding: nil) = __list(path, encoding)
  def self.children(path, encoding: nil) = __list(path, encoding) - [".", ".."]

  def self.foreach(path, encoding: nil, &block)
    return enum_for(:foreach, path, encoding:) unless block

    __list(path, encoding).each(&block)
    nil
  end

  def self.each_child(path, encoding: nil, &block)
    return enum_for(:each_child, path, encoding:) unless block

    children(path, encoding:).each(&block)
    nil
  end

  def self.empty?(path) = File.stat(path).directory? && children(path).empty?

  def self.glob(patterns, plain_flags = 0, flags: plain_flags, base: nil, sort: true, &block)
    raise ArgumentError, "expected true or false as sort: #{sort.inspect}" unless sort == true || sort == false

    paths = __glob(__try_array(patterns) || [patterns], flags, base || "")
    return paths unless block

    paths.each(&block)
    nil
  end

  def self.[](*patterns, base: nil, sort: true) = glob(patterns.size == 1 ? patterns[0] : patterns, base:, sort:)

  def self.chdir(path = ENV["HOME"] || ENV["LOGDIR"] || raise(ArgumentError, "HOME/LOGDIR not set"))
    path = File.path(path)
    return __enter(path) unless block_given?

    before = pwd
    __enter(path)
    begin
      yield path
    ensure
      __enter(before)
    end
  end

  def self.fchdir(number)
    return __enter_descriptor(number) unless block_given?

    File.open(".") do |before|
      __enter_descriptor(number)
      yield
    ensure
      __enter_descriptor(before.fileno)
    end
  end

  def self.for_fd(number)
    handle = File.for_fd(number, autoclose: false)
    raise Errno::ENOTDIR, "fdopendir" unless handle.stat.directory?

    handle.autoclose = true
    allocate.__start(handle)
  rescue Errno::EBADF
    raise Errno::EBADF, "fdopendir", cause: nil
  end

  def initialize(path, encoding: nil)
    @path = File.path(path)
    @encoding = encoding && Encoding.find(encoding)
    # This raises the right error for what is not a folder that can be listed.
    Dir.__list(@path, nil) unless File.directory?(@path) && File.readable?(@path)
    __start(File.open(@path))
  end

  def __start(handle)
    @handle = handle
    @position = 0
    self
  end

  def path = @path.dup
  alias to_path path

  def inspect = @path ? "#<#{self.class}:#{@path}>" : __default_to_s(self)
  def fileno = __open && @handle.fileno
  def tell = __open && @position
  alias pos tell

  def close
    @position = @names = nil
    @handle&.close
  rescue Errno::EBADF
    raise Errno::EBADF, "closedir", cause: nil
  end

  def pos=(position)
    __open
    @position = __as_index(position)
  end

  def seek(position)
    self.pos = position
    self
  end

  def rewind
    @names = nil
    seek(0)
  end

  def read
    name = (@names ||= Dir.__list_open(@handle, @encoding))[@position] unless tell < 0
    @position += 1 if name
    name&.dup
  end

  def each
    return enum_for(:each) unless block_given?

    rewind
    while (name = read)
      yield name
    end
    self
  end

  def children = __open && (Dir.__list_open(@handle, @encoding) - [".", ".."])

  def each_child(&block)
    return enum_for(:each_child) unless block

    children.each(&block)
    self
  end

  def chdir(&block) = Dir.fchdir(fileno, &block)

  def __open = @position || raise(IOError, "closed directory")
end
