# frozen_string_literal: true

# Hash functions. A class needs `update`, `finish` and `reset`, and gets the rest from `Digest::Instance`.
module Digest
  # The release of Ruby's own library whose behaviour this one has.
  VERSION = "3.2.1"

  def hexencode(bytes)
    raise TypeError, "no implicit conversion of #{bytes.class} into String" unless bytes.respond_to?(:to_str)

    bytes.to_str.unpack1("H*")
  end
  module_function :hexencode

  module Instance
    %i[update finish reset block_length].each do |name|
      define_method(name) { |*| raise "#{self.class} does not implement #{name}()" }
    end
    alias << update
    private :finish

    def digest(text = (current = true))
      return dup.__send__(:finish) if current

      reset
      update(text)
      digest!
    end

    def digest! = finish.tap { reset }
    def hexdigest(*text) = Digest.hexencode(digest(*text))
    def hexdigest! = Digest.hexencode(digest!)
    def base64digest(text = nil) = [text ? digest(text) : digest].pack("m0")
    def base64digest! = [digest!].pack("m0")

    def file(path)
      File.open(path, "rb") do |file|
        while (chunk = file.read(65_536))
          update(chunk)
        end
      end
      self
    end

    def new = dup.tap(&:reset)
    def digest_length = digest.bytesize
    def length = digest_length
    alias size length

    def ==(other) = other.is_a?(Instance) ? digest == other.digest : hexdigest == String.try_convert(other)
    def to_s = hexdigest
    def inspect = "#<#{self.class}: #{hexdigest}>"
  end

  class Class
    include Instance

    def self.digest(text, *arguments) = new(*arguments).digest(text)
    def self.hexdigest(*arguments) = Digest.hexencode(digest(*arguments))
    def self.base64digest(*arguments) = [digest(*arguments)].pack("m0")
    def self.file(path, *arguments) = new(*arguments).file(path)
  end

  %w[MD5 RMD160 SHA1 SHA256 SHA384 SHA512].each do |name|
    function = const_set(name, ::Class.new(Base))
    function.const_set(:ALGORITHM, name)
    function.private_constant(:ALGORITHM)
  end

  # SHA256, SHA384 or SHA512, chosen by the number of bits.
  class SHA2 < Class
    def initialize(bits = 256)
      super()
      function = { 256 => SHA256, 384 => SHA384, 512 => SHA512 }[bits]
      raise ArgumentError, "unsupported bit length: #{bits.inspect}" unless function

      @function = function.new
    end

    def initialize_copy(_original) = @function = @function.dup
    def update(text) = tap { @function << text }
    alias << update

    def reset = tap { @function.reset }
    def block_length = @function.block_length
    def digest_length = @function.digest_length
    def inspect = "#<#{self.class}:#{digest_length * 8} #{hexdigest}>"

    private

    def finish = @function.digest
  end
end

module Kernel
  private

  def Digest(name)
    raise LoadError, "library not found for class Digest::#{name}" unless Digest.const_defined?(name, false)

    Digest.const_get(name)
  end
end
