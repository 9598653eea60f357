# frozen_string_literal: true

class IO
  # `@size` bytes of a `@memory`, from `@start` on. The memory is a String, a Mapping, or `nil` in a null buffer.
  #
  # A buffer that does not own its memory has a `@source`: the String that it was made for, or the buffer that it is a
  # slice of. It is valid for as long as that has the bytes.
  class Buffer
    include Comparable

    class LockedError < RuntimeError; end
    class AllocationError < RuntimeError; end
    class AccessError < RuntimeError; end
    class InvalidatedError < RuntimeError; end
    class MaskError < ArgumentError; end

    PAGE_SIZE = __page_size
    DEFAULT_SIZE = 64 * 1024

    EXTERNAL = 1
    INTERNAL = 2
    MAPPED = 4
    SHARED = 8
    FILE = 16
    LOCKED = 32
    PRIVATE = 64
    READONLY = 128

    LITTLE_ENDIAN = 4
    BIG_ENDIAN = 8
    HOST_ENDIAN = [1].pack("s") == [1].pack("s<") ? LITTLE_ENDIAN : BIG_ENDIAN
    NETWORK_ENDIAN = BIG_ENDIAN

    FLAG_NAMES = { EXTERNAL:, INTERNAL:, MAPPED:, FILE:, SHARED:, LOCKED:, PRIVATE:, READONLY: }.freeze
    INSPECTED_BYTES = 256
    private_constant :FILE, :FLAG_NAMES, :INSPECTED_BYTES, :Mapping

    class << self
      def for(string, &block)
        string = __string(string)
        __warn_once
        return __over(string, &block) if block

        string = string.dup.freeze
        allocate.__point(string, 0, string.bytesize, EXTERNAL | READONLY, string)
      end

      def string(length, &block)
        raise ArgumentError, "negative string size (or size too big)" if (length = __as_index(length)) < 0
        raise LocalJumpError, "no block given" unless block

        __warn_once
        __over(string = "\0".b * length, &block)
        string
      end

      def map(file, size = nil, offset = 0, flags = 0)
        __warn_once
        allocate.__map(__file(file), size, offset, flags)
      end

      def size_of(types) = Array === types ? types.sum { |type| __width(type) } : __width(types)

      def __string(object)
        String.try_convert(object) or
          raise TypeError, "no implicit conversion of #{object.nil? ? "nil" : __class_name_of(object)} into String"
      end

      def __file(object)
        return IO.try_convert(object) if object.respond_to?(:to_io)
        return IO.for_fd(object.fileno, autoclose: false) if object.respond_to?(:fileno)

        raise TypeError, "expected IO or #fileno, #{__class_name_of(object)} given"
      end

      def __warn_once
        return Buffer.__warn_once unless equal?(Buffer)
        return if @has_warned

        @has_warned = true
        warning = "IO::Buffer is experimental and both the Ruby and C interface may change in the future!"
        Kernel.warn(warning, uplevel: 0, category: :experimental)
      end

      # Yields a buffer for `string`, which nothing else may change meanwhile.
      def __over(string)
        is_locked = __set_locked(string, true).nil? unless string.frozen?
        buffer = allocate.__point(string, 0, string.bytesize, is_locked ? EXTERNAL : EXTERNAL | READONLY, string)
        yield buffer
      ensure
        __set_locked(string, false) if is_locked
        buffer&.__nullify
      end

      # Yields the buffer that a fiber scheduler is given for one read or write.
      def __lend(string, start)
        buffer = allocate.__point(string, start, string.bytesize - start, string.frozen? ? LOCKED | READONLY : LOCKED)
        yield buffer
      ensure
        buffer&.__nullify
      end
    end

    def initialize(size = DEFAULT_SIZE, flags = (is_usual = true))
      Buffer.__warn_once
      size = __count(size, "Size")
      __allocate(size, is_usual ? __flags_for(size) : __count(flags, "Flags"))
    end

    def initialize_copy(original)
      __adopt(__buffer(original).get_string)
    end

    def size = @size || 0
    def empty? = size == 0
    def null? = @memory.nil?
    def external? = __has?(EXTERNAL)
    def internal? = __has?(INTERNAL)
    def mapped? = __has?(MAPPED)
    def shared? = __has?(SHARED)
    def locked? = __has?(LOCKED)
    def private? = __has?(PRIVATE)
    def readonly? = __has?(READONLY)

    def valid?
      return true if @source.nil?

      String === @source ? @start + @size <= @source.bytesize : @source.__holds?(@memory, @start + @size)
    end

    def to_s
      flags = FLAG_NAMES.filter_map { |name, flag| name if __has?(flag) }
      words = [("NULL" if null?), *flags, ("SLICE" if @source), ("INVALID" unless valid?)].compact
      "#<#{self.class} #{["#{format("0x%016x", @address || 0)}+#{size}", *words].join(" ")}>"
    end

    def inspect
      return to_s if empty? || !valid?

      shown = "#{self}\n#{hexdump(0, [size, INSPECTED_BYTES].min)}"
      size > INSPECTED_BYTES ? "#{shown}\n(and #{size - INSPECTED_BYTES} more bytes not printed)" : shown
    end

    def hexdump(offset = 0, length = nil, width = 16)
      offset, length = __span(offset, length)
      raise ArgumentError, "Width must be at least 1!" if (width = __count(width, "Width")) < 1
      return if null?

      bytes = get_string(offset, length)
      0.step(length - 1, width).map do |start|
        row = bytes.byteslice(start, width)
        digits = row.each_byte.map { |byte| format(" %02x", byte) }.join
        "#{format("0x%08x", offset + start)} #{digits.ljust(3 * width)} #{row.tr("^ -~", ".")}"
      end.join("\n").b
    end

    def <=>(other) = size == __buffer(other).size ? get_string <=> other.get_string : size <=> other.size

    def slice(offset = 0, length = nil)
      offset, length = __span(offset, length)
      __check_range(offset, length)
      slice = self.class.allocate
      null? ? slice : slice.__point(@memory, @start + offset, length, @flags & READONLY, @source || self)
    end

    def locked
      raise LockedError, "Buffer already locked!" if locked?
      raise LocalJumpError, "no block given" unless block_given?

      begin
        @flags = (@flags || 0) | LOCKED
        yield self
      ensure
        @flags &= ~LOCKED
      end
    end

    def free
      raise LockedError, "Buffer is locked!" if locked?

      memory = @memory if __owner?
      __nullify
      String === memory ? memory.clear : memory&.__close
      self
    end

    def transfer
      raise LockedError, "Cannot transfer ownership of locked buffer!" if locked?

      heir = self.class.allocate
      heir.__point(@memory, @start, @size, @flags, @source) unless null?
      __nullify
      heir
    end

    def resize(size)
      size = __count(size, "Size")
      raise LockedError, "Cannot resize locked buffer!" if locked?
      return __allocate(size, __flags_for(size)) if null?
      raise AccessError, "Cannot resize external buffer!" if external?
      return free if size == 0
      return __move_to(size) unless __owner? && String === @memory

      size > @size ? @memory << __memory_for(size - @size, INTERNAL) : @memory.bytesplice(size, @size, "")
      @size = size
      self
    end

    def get_string(offset = 0, length = nil, encoding = Encoding::BINARY)
      offset, length = __span(offset, length)
      __check_range(offset, length)
      (null? ? String.new : __copy_out(@memory, @start + offset, length)).force_encoding(encoding)
    end

    def set_string(string, offset = 0, length = nil, source_offset = 0)
      string = Buffer.__string(string)
      __copy_from(string, 0, string.bytesize, offset, length, source_offset)
    end

    def copy(source, offset = 0, length = nil, source_offset = 0)
      __copy_from(*__buffer(source).__extent, offset, length, source_offset)
    end

    def clear(value = 0, offset = 0, length = nil)
      value = __as_index(value)
      offset, length = __span(offset, length)
      __check_writable
      __check_range(offset, length)
      __fill(@memory, @start + offset, length, value) unless null?
      self
    end

    def get_value(type, offset)
      position = __position(__count(offset, "Offset"), __width(type))
      __get(@memory, position, type)
    end

    def set_value(type, offset, value)
      __check_writable
      position = __position(__count(offset, "Offset"), width = __width(type))
      __set(@memory, position, type, value)
      offset + width
    end

    def get_values(types, offset)
      raise ArgumentError, "Argument buffer_types should be an array!" unless Array === types

      offset = __count(offset, "Offset")
      types.map do |type|
        value = get_value(type, offset)
        offset += __width(type)
        value
      end
    end

    def set_values(types, offset, values)
      raise ArgumentError, "Argument buffer_types should be an array!" unless Array === types
      raise ArgumentError, "Argument values should be an array!" unless Array === values
      raise ArgumentError, "Argument buffer_types and values should have the same length!" if types.size != values.size

      types.zip(values).inject(__count(offset, "Offset")) { |next_offset, (type, value)| set_value(type, next_offset, value) }
    end

    def each(type = :U8, offset = 0, count = nil)
      return enum_for(:each, type, offset, count) unless block_given?

      width = __width(type)
      offset = __count(offset, "Offset")
      (count.nil? ? __rest(offset) / width : __count(count, "Count")).times do
        yield offset, get_value(type, offset)
        offset += width
      end
      self
    end

    def each_byte(offset = 0, count = nil)
      return enum_for(:each_byte, offset, count) unless block_given?

      each(:U8, offset, count) { |_, byte| yield byte }
    end

    def values(type = :U8, offset = 0, count = nil)
      values = []
      each(type, offset, count) { |_, value| values << value }
      values
    end

    def &(other) = __combined(:&, __mask(other))
    def |(other) = __combined(:|, __mask(other))
    def ^(other) = __combined(:^, __mask(other))
    def ~ = __combined(:^, "\xFF")
    def and!(mask) = __apply(:&, __separate_mask(mask))
    def or!(mask) = __apply(:|, __separate_mask(mask))
    def xor!(mask) = __apply(:^, __separate_mask(mask))
    def not! = __apply(:^, "\xFF")

    # These four move at least `length` bytes unless the stream ends, and as many more as fit. They return the count, or
    # the negative of an error's number.
    def read(io, length = nil, offset = nil) = __read(:io_read, io, length, offset)
    def write(io, length = nil, offset = nil) = __write(:io_write, io, length, offset)
    def pread(io, from, length = nil, offset = nil) = __read(:io_pread, io, length, offset, __as_index(from))
    def pwrite(io, from, length = nil, offset = nil) = __write(:io_pwrite, io, length, offset, __as_index(from))

    def __has?(flag) = @flags ? @flags & flag != 0 : false
    def __owner? = @source.nil? && __has?(INTERNAL | MAPPED)
    def __holds?(memory, finish) = @memory.equal?(memory) && finish <= @start + @size
    def __flags_for(size) = size < PAGE_SIZE ? INTERNAL : MAPPED
    def __nullify = __point(nil, 0, 0, 0)

    def __point(memory, start, size, flags, source = nil)
      # It is only shown, and is the same for the same bytes.
      @address = memory && ((memory.__id__ << 24) + start)
      @memory = memory
      @start = start
      @size = size
      @flags = flags
      @source = source
      self
    end

    def __adopt(bytes) = bytes.empty? ? __nullify : __point(bytes, 0, bytes.bytesize, __flags_for(bytes.bytesize))

    def __allocate(size, flags)
      return __nullify if size == 0
      raise AllocationError, "Could not allocate buffer!" if flags.nobits?(INTERNAL | MAPPED)

      __point(__memory_for(size, flags), 0, size, flags)
    end

    def __memory_for(size, flags)
      is_shared = flags.nobits?(INTERNAL) && flags.anybits?(SHARED)
      (Mapping.__of_zeroes(size) if is_shared) || ("\0".b * size)
    rescue NoMemoryError, ArgumentError, RangeError
      raise AllocationError, "Could not allocate buffer!", cause: nil
    end

    def __move_to(size)
      __check_valid
      flags = __owner? ? @flags : __flags_for(size)
      memory = __memory_for(size, flags)
      __copy(memory, 0, @memory, @start, [size, @size].min)
      free.__point(memory, 0, size, flags)
    end

    def __map(file, size, offset, flags)
      file_size = file.stat.size
      raise ArgumentError, "Invalid negative or zero file size!" if file_size <= 0
      raise ArgumentError, "Size can't be zero!" if !size.nil? && __count(size, "Size") == 0
      raise ArgumentError, "Size can't be larger than file size!" if size && size > file_size
      raise ArgumentError, "Offset can't be negative!" if (offset = __as_index(offset)) < 0
      raise ArgumentError, "Offset too large!" if offset + (size || 1) > file_size
      raise Errno::EINVAL, "io_buffer_map_file:mmap" if offset % PAGE_SIZE != 0

      flags = (__as_index(flags) & (READONLY | PRIVATE)) | MAPPED | FILE
      mapping = Mapping.__of_file(file, flags.nobits?(READONLY | PRIVATE))
      size ||= file_size - offset
      return __point(mapping, offset, size, flags | EXTERNAL | SHARED) if flags.nobits?(PRIVATE)

      __point(__copy_out(mapping, offset, size), 0, size, flags)
    ensure
      mapping.__close if mapping && !mapping.equal?(@memory)
    end

    def __buffer(object)
      return object if Buffer === object

      name = [nil, true, false].include?(object) ? object.inspect : __class_name_of(object)
      raise TypeError, "wrong argument type #{name} (expected IO::Buffer)"
    end

    def __count(number, name)
      raise TypeError, "not an Integer" unless Integer === number
      raise ArgumentError, "#{name} can't be negative!" if number < 0
      raise RangeError, "bignum too big to convert into 'unsigned long long'" if number.bit_length > 64

      number
    end

    def __rest(offset)
      offset <= size ? size - offset : raise(ArgumentError, "The given offset is bigger than the buffer size!")
    end

    def __span(offset, length)
      offset = offset.nil? ? 0 : __count(offset, "Offset")
      [offset, length.nil? ? __rest(offset) : __count(length, "Length")]
    end

    def __check_valid = (raise InvalidatedError, "Buffer has been invalidated!" unless valid?)

    def __check_writable
      raise AccessError, "Buffer is not writable!" if readonly?
      raise InvalidatedError, "Buffer is invalid!" unless valid?
    end

    def __check_range(offset, length)
      __check_valid
      raise ArgumentError, "Specified offset+length is bigger than the buffer size!" if offset + length > size
    end

    # Where a number of `width` bytes at `offset` is in the memory.
    def __position(offset, width)
      __check_valid
      raise ArgumentError, "Type extends beyond end of buffer! (offset=#{offset} > size=#{size})" if offset + width > size

      @start + offset
    end

    def __extent
      __check_valid
      [@memory, @start || 0, size]
    end

    def __copy_from(source, start, available, offset, length, source_offset)
      offset = __count(offset, "Offset")
      if __count(source_offset, "Offset") > available
        raise ArgumentError, "The given source offset is bigger than the source itself!"
      end

      length = length.nil? ? available - source_offset : __count(length, "Length")
      __check_writable
      __check_range(offset, length)
      if source_offset + length > available
        raise ArgumentError, "The computed source range exceeds the size of the source buffer!"
      end

      __copy(@memory, @start + offset, source, start + source_offset, length) if length > 0
      length
    end

    def __mask(mask) = __buffer(mask).empty? ? raise(MaskError, "Zero-length mask given!") : mask.get_string

    def __separate_mask(mask)
      bytes = __mask(mask)
      memory, start, length = mask.__extent
      overlaps = memory.equal?(@memory) && start < @start + @size && @start < start + length
      overlaps ? raise(MaskError, "Mask overlaps source buffer!") : bytes
    end

    def __combined(operator, mask) = Buffer.allocate.__adopt(get_string).__apply(operator, mask)

    def __apply(operator, mask)
      __check_writable
      __combine(@memory, @start, @size, operator, mask) unless null?
      self
    end

    def __io(object)
      IO.try_convert(object) or raise TypeError, "no implicit conversion of #{__class_name_of(object)} into IO"
    end

    def __read(hook, io, length, offset, *from)
      io = __io(io)
      offset, length = __span(offset, length)
      return Thread.current.__call_io_hook(hook, io, self, *from, length, offset) if Thread.current.__scheduler_with(hook)

      __check_writable
      __check_range(offset, length)
      __repeat(length) do |done|
        bytes = __receive(io, size - offset - done, *from.map { |position| position + done })
        Integer === bytes ? bytes : set_string(bytes, offset + done)
      end
    end

    def __write(hook, io, length, offset, *from)
      io = __io(io)
      offset, length = __span(offset, length)
      return Thread.current.__call_io_hook(hook, io, self, *from, length, offset) if Thread.current.__scheduler_with(hook)

      __check_range(offset, length)
      # Sharing what cannot change keeps a long write linear, though a scheduler makes it in many calls.
      bytes = String === @memory && @memory.frozen? ? @memory.byteslice(@start + offset, @size - offset) : get_string(offset)
      __repeat(length) { |done| __transmit(io, bytes, done, *from.map { |position| position + done }) }
    end

    # Has the block move bytes until there have been `length`, or no more.
    def __repeat(length)
      done = 0
      while (count = yield done) > 0
        done += count
        break if done >= length
      end
      count < 0 ? count : done
    end

    private

    def marshal_dump = raise(TypeError, "no _dump_data is defined for class #{self.class}")

    [self, singleton_class, Mapping, Mapping.singleton_class].each { |owner| owner.__conceal }
  end
end
