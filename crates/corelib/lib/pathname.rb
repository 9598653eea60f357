# A path as a value. The first part works on its text alone, and the second asks File and Dir.
class Pathname
  SEPARATOR_PAT = %r{/}

  def self.pwd = new(Dir.pwd)
  def self.getwd = pwd

  def self.glob(*arguments, **options, &block)
    paths = Dir.glob(*arguments, **options).map { |path| new(path) }
    block ? paths.each(&block) && nil : paths
  end

  def self.mktmpdir
    require "tmpdir"
    block_given? ? Dir.mktmpdir { |path| yield new(path) } : new(Dir.mktmpdir)
  end

  def initialize(path)
    path = path.to_path if !path.is_a?(String) && path.respond_to?(:to_path)
    text = String.try_convert(path) or raise TypeError, "Pathname.new requires a String, #to_path or #to_str"
    raise ArgumentError, "pathname contains null byte" if text.include?("\0")

    @path = text.dup
  end

  def to_s = @path.dup
  alias to_path to_s

  def inspect = "#<Pathname:#{@path}>"
  def freeze = @path.freeze && super
  def hash = @path.hash
  def ==(other) = other.is_a?(Pathname) && other.path == @path
  alias === ==
  alias eql? ==

  # A folder sorts just before what is in it.
  def <=>(other) = (@path.tr("/", "\0") <=> other.path.tr("/", "\0") if other.is_a?(Pathname))

  def absolute? = @path.start_with?("/")
  def relative? = !absolute?
  def root? = absolute? && names.empty?
  def parent = self + ".."
  def basename(...) = like(File.basename(@path, ...))
  def dirname = like(File.dirname(@path))
  def extname = File.extname(@path)
  def split = File.split(@path).map { |part| like(part) }
  def expand_path(...) = like(File.expand_path(@path, ...))
  def sub_ext(extension) = like(@path.delete_suffix(extname) + extension)
  def fnmatch(pattern, ...) = File.fnmatch(pattern, @path, ...)
  def fnmatch?(...) = fnmatch(...)

  def sub(*arguments, &block)
    return like(@path.sub(*arguments)) unless block

    # The block expects the match in its own `$~`.
    like(@path.sub(*arguments) do |text|
      block.binding.eval("proc { |match| $~ = match }").call(Regexp.last_match) if block.source_location
      yield text
    end)
  end

  def each_filename(&block) = block ? names.each(&block) && nil : enum_for(:each_filename)

  def ascend(&block) = block ? lineage.reverse_each(&block) && nil : enum_for(:ascend)
  def descend(&block) = block ? lineage.each(&block) && nil : enum_for(:descend)

  # With `keep_links`, it removes only what cannot change where a symbolic link leads.
  def cleanpath(keep_links = false)
    parts = keep_links ? names - ["."] : resolved_names
    parts = parts.drop_while { |name| name == ".." } if absolute?
    if keep_links && !parts.empty? && parts.last != ".."
      parts << "." if names.last == "."
      parts << "" if names.last != "." && @path.end_with?("/")
    end
    like(absolute? || !parts.empty? ? "#{"/" if absolute?}#{parts.join("/")}" : ".")
  end

  # Each `..` that `other` starts with takes a name off this path.
  def +(other)
    other = Pathname.new(other) unless other.is_a?(Pathname)
    return like(other.path) if other.absolute?

    head = @path
    tail = other.path
    loop do
      tail = tail.sub(%r{\A(?:\.(?:/+|\z))+}, "")
      rest, last = without_last_name(head)
      next head = rest if last == "."
      break if last.nil? || last == ".." || !tail.match?(%r{\A\.\.(?:/|\z)})

      head = rest
      tail = tail.sub(%r{\A\.\./*}, "")
    end
    tail = tail.sub(%r{\A(?:\.\.?(?:/+|\z))+}, "") if head.match?(%r{\A/+\z})
    like(concatenate(head, tail))
  end
  alias / +

  def join(*parts)
    return self if parts.empty?

    [self, *parts.map { |part| Pathname(part) }].reverse.inject { |tail, head| head + tail }
  end

  def relative_path_from(base)
    base = Pathname(base)
    if absolute? != base.absolute?
      raise ArgumentError, "different prefix: #{(absolute? ? "/" : "").inspect} and #{base.cleanpath.path.inspect}"
    end

    own, other = [self, base].map { |path| path.cleanpath.names - ["."] }
    shared = own.zip(other).take_while { |mine, theirs| mine == theirs }.size
    raise ArgumentError, "base_directory has ..: #{base.cleanpath.path.inspect}" if other.drop(shared).include?("..")

    parts = ([".."] * (other.size - shared)) + own.drop(shared)
    like(parts.empty? ? "." : parts.join("/"))
  end

  %i[
    atime binread binwrite birthtime blockdev? chardev? ctime directory? executable? executable_real? exist? file?
    ftype grpowned? lstat mtime open owned? pipe? read readable? readable_real? readlines rename setgid? setuid? size
    size? socket? stat sticky? symlink? sysopen truncate world_readable? world_writable? writable? writable_real?
    write zero?
  ].each do |name|
    define_method(name) { |*arguments, **options, &block| File.public_send(name, @path, *arguments, **options, &block) }
  end

  %i[chmod chown lchown lutime utime].each do |name|
    define_method(name) { |*arguments| File.public_send(name, *arguments, @path) }
  end

  def each_line(...) = File.foreach(@path, ...)
  def realpath(...) = like(File.realpath(@path, ...))
  def realdirpath(...) = like(File.realdirpath(@path, ...))
  def readlink = like(File.readlink(@path))
  def make_link(existing) = File.link(existing, @path)
  def make_symlink(target) = File.symlink(target, @path)
  def empty? = directory? ? Dir.empty?(@path) : File.empty?(@path)
  def mkdir(...) = Dir.mkdir(@path, ...)
  def rmdir = Dir.rmdir(@path)
  def opendir(&block) = Dir.open(@path, &block)
  def entries = Dir.entries(@path).map { |name| like(name) }
  def each_entry(&block) = block ? entries.each(&block) && nil : enum_for(:each_entry)
  def each_child(with_folder = true, &block) = children(with_folder).each(&block)
  def unlink = lstat.directory? ? rmdir : File.unlink(@path)
  alias delete unlink

  def children(with_folder = true)
    Dir.children(@path).map { |name| like(with_folder && @path != "." ? File.join(@path, name) : name) }
  end

  def glob(pattern, flags = 0, &block)
    paths = Dir.glob(pattern, flags, base: @path).map { |path| self + path }
    block ? paths.each(&block) && nil : paths
  end

  def mountpoint?
    own, outer = lstat, parent.lstat
    own.dev != outer.dev || own.ino == outer.ino
  rescue Errno::ENOENT
    false
  end

  def mkpath(mode: nil)
    lineage.reverse.take_while { |folder| !folder.directory? }.reverse_each do |folder|
      folder.mkdir(mode || 0o777)
      folder.chmod(mode) if mode
    rescue Errno::EEXIST
      raise unless folder.directory?
    end
    self
  end

  # These two are the standard library's.
  def rmtree(**options)
    require "fileutils"
    FileUtils.rm_rf(@path, **options)
    self
  end

  def find(ignore_error: true)
    return enum_for(:find, ignore_error: ignore_error) unless block_given?

    require "find"
    Find.find(@path, ignore_error: ignore_error) { |path| yield like(@path == "." ? path.delete_prefix("./") : path) }
  end

  protected

  attr_reader :path

  def names = @path.b.split("/").reject(&:empty?).each { |name| name.force_encoding(@path.encoding) }

  private

  def like(text) = self.class.new(text)

  def resolved_names
    (names - ["."]).each_with_object([]) do |name, kept|
      name == ".." && !kept.empty? && kept.last != ".." ? kept.pop : kept << name
    end
  end

  # The text before the last name, and that name if there is one.
  def without_last_name(text)
    name = File.basename(text)
    name.empty? || name == "/" ? [text, nil] : [text.byteslice(0, text.b.rindex(name.b)), name]
  end

  def concatenate(head, tail)
    head = head.sub(%r{(?<=[^/])/+\z}, "")
    return head.empty? ? "." : head if tail.empty?

    head.empty? || head.end_with?("/") ? head + tail : "#{head}/#{tail}"
  end

  # The paths from the shortest start of this one to itself.
  def lineage
    paths = [self]
    rest = @path
    while (rest, name = without_last_name(rest)) && name && !rest.empty?
      paths.unshift(like(concatenate(rest, "")))
    end
    paths
  end
end
