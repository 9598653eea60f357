# frozen_string_literal: true

require "openssl/digest"
require "openssl/random"

module OpenSSL
  # Encrypts or decrypts a message, piece by piece.
  class Cipher
    class CipherError < OpenSSLError; end
    class AuthTagError < CipherError; end

    BLOCK = 16
    TAG_LENGTH = 16
    # A shorter tag can be guessed, so it counts only if `auth_tag_len=` has announced its length.
    SHORTEST_SAFE_TAG = 12
    GCM_IV_LENGTHS = [8, 12, 16, 32].freeze

    Algorithm = Struct.new(:name, :mode, :key_len, :iv_len)
    algorithms = { "chacha20-poly1305" => Algorithm.new("ChaCha20-Poly1305", "Poly1305", 32, 12) }
    [128, 192, 256].each do |bits|
      { "CBC" => 16, "CTR" => 16, "ECB" => 0, "GCM" => 12 }.each do |mode, iv_len|
        algorithms["aes-#{bits}-#{mode.downcase}"] = Algorithm.new("AES-#{bits}-#{mode}", mode, bits / 8, iv_len)
      end
      algorithms["aes#{bits}"] = algorithms["aes-#{bits}-cbc"]
      algorithms["id-aes#{bits}-gcm"] = algorithms["aes-#{bits}-gcm"]
    end
    ALGORITHMS = algorithms.freeze
    private_constant :BLOCK, :TAG_LENGTH, :SHORTEST_SAFE_TAG, :GCM_IV_LENGTHS, :Algorithm, :ALGORITHMS

    def self.ciphers = ALGORITHMS.keys.sort

    attr_reader :iv_len

    def initialize(name)
      name = Native.bytes(name)
      @algorithm = ALGORITHMS.fetch(name.downcase) { raise CipherError, "unsupported cipher algorithm: #{name}" }
      @mode = @algorithm.mode
      @iv_len = @algorithm.iv_len
      # With a key that is used twice, a fixed IV would give GCM's key for tags away.
      @iv = "\0".b * @iv_len unless @mode == "GCM"
      @encrypts = false
      @pads = true
      restart
    end

    def initialize_copy(_original) = @plaintext = @plaintext.dup

    def name = @algorithm.name.dup
    def key_len = @algorithm.key_len
    def block_size = @mode == "CBC" || @mode == "ECB" ? BLOCK : 1
    def authenticated? = @mode == "GCM" || @mode == "Poly1305"
    def inspect = to_s

    def encrypt = turn(true)
    def decrypt = turn(false)

    # Drops what is left of a block. A stream goes on, since to start it again would use its key stream twice.
    def reset
      restart if block_size == BLOCK
      @offset += -@offset % BLOCK if @mode == "CTR"
      self
    end

    def key=(key)
      @key = sized(key, key_len, "key")
      @mode == "CTR" ? reset : restart
    end

    def iv=(iv)
      @iv = sized(iv, iv_len, "iv")
      restart
    end

    def random_key = self.key = Random.random_bytes(key_len)
    def random_iv = self.iv = Random.random_bytes(iv_len)

    def key_len=(length)
      raise CipherError, "invalid key length" unless Native.integer(length) == key_len
    end

    def iv_len=(length)
      length = Native.integer(length)
      raise CipherError, "cipher does not support AEAD" unless authenticated?
      return if length == iv_len
      raise CipherError, "unable to set IV length: invalid iv length" unless @mode == "GCM" && length.positive?
      raise NotImplementedError, "GCM takes an IV of 8, 12, 16 or 32 bytes" unless GCM_IV_LENGTHS.include?(length)

      @iv = nil
      @iv_len = length
    end

    def padding=(padding)
      @pads = !Native.integer(padding).zero?
    end

    # Sets the key and the IV from a password, as `openssl enc` and old PEM files do.
    def pkcs5_keyivgen(password, salt = nil, iterations = nil, digest = nil)
      salt &&= Native.bytes(salt)
      iterations = Native.integer(iterations || 2048)
      raise CipherError, "salt must be an 8-octet string" if salt && salt.bytesize != 8
      raise ArgumentError, "iterations must be a positive integer" unless iterations.positive?

      material = block = "".b
      while material.bytesize < key_len + iv_len
        block = [block, Native.bytes(password), salt].join
        iterations.times { block = Digest.digest(digest || "MD5", block) }
        material += block
      end
      self.key = material.byteslice(0, key_len)
      self.iv = material.byteslice(key_len, iv_len)
      nil
    end

    def auth_data=(data)
      data = Native.bytes(data)
      raise CipherError, "AEAD not supported by this cipher" unless authenticated?
      raise CipherError, "couldn't set additional authenticated data" if !@key || !@iv || @offset > 0 || @tag

      @associated += data
    end

    def auth_tag_len=(length)
      raise CipherError, "AEAD not supported by this cipher" unless authenticated?

      @tag_len = tag_length(length, "unable to set authentication tag length")
    end

    def auth_tag(length = nil)
      raise CipherError, "authentication tag not supported by this cipher" unless authenticated?
      raise CipherError, "retrieving the authentication tag failed: invalid tag" unless @encrypts && @tag

      @tag.byteslice(0, tag_length(length || @tag_len || TAG_LENGTH, "retrieving the authentication tag failed"))
    end

    def auth_tag=(tag)
      tag = Native.bytes(tag)
      raise CipherError, "authentication tag not supported by this cipher" unless authenticated?
      raise CipherError, "unable to set AEAD tag: tag not needed" if @encrypts

      tag_length(tag.bytesize, "unable to set AEAD tag")
      @expected_tag = tag
    end

    def update(data, buffer = nil)
      raise CipherError, "key not set" unless @key

      data = Native.bytes(data)
      output = block_size == BLOCK ? update_blocks(data) : update_stream(data)
      buffer ? buffer.replace(output.force_encoding(buffer.encoding)) : output
    end

    def final
      raise CipherError, "cipher final failed: no key set" unless @key
      return final_block if block_size == BLOCK

      authenticate if authenticated?
      "".b
    end

    private

    def sized(bytes, length, what)
      bytes = Native.bytes(bytes)
      raise ArgumentError, "#{what} must be #{length} bytes" unless bytes.bytesize == length

      bytes
    end

    def tag_length(length, failure)
      length = Native.integer(length)
      length.between?(1, TAG_LENGTH) ? length : raise(CipherError, "#{failure}: invalid tag length")
    end

    def turn(encrypts)
      @encrypts = encrypts
      @key = @expected_tag = nil
      reset
    end

    def restart
      @chain = @iv
      @pending = @associated = "".b
      @plaintext = "".b
      @offset = 0
      @tag = nil
    end

    # While it decrypts, the last whole block waits, as it may be the one with the padding.
    def update_blocks(data)
      data = @pending + data unless @pending.empty?
      waiting = data.bytesize % BLOCK
      waiting = BLOCK if waiting.zero? && @pads && !@encrypts && !data.empty?
      @pending = data.byteslice(data.bytesize - waiting, waiting)
      apply_to_blocks(data.byteslice(0, data.bytesize - waiting))
    end

    def apply_to_blocks(input)
      output = Native.blocks(@key, @chain, input, @encrypts)
      @chain = (@encrypts ? output : input).byteslice(-BLOCK, BLOCK) if @mode == "CBC" && !input.empty?
      output
    end

    def final_block
      rest = @pending
      @pending = "".b
      missing = BLOCK - rest.bytesize
      return apply_to_blocks(rest + (missing.chr * missing)) if @pads && @encrypts
      return rest.dup if rest.empty? && !@pads
      raise CipherError, "cipher final failed: wrong final block length" unless missing.zero?

      @pads ? unpad(apply_to_blocks(rest)) : apply_to_blocks(rest)
    end

    def unpad(block)
      count = block.getbyte(-1)
      is_padded = count.between?(1, BLOCK) && block.end_with?(count.chr * count)
      is_padded ? block.byteslice(0, BLOCK - count) : raise(CipherError, "cipher final failed: bad decrypt")
    end

    # The crates that make tags take only whole messages, so the plaintext is kept until `final`.
    def update_stream(data)
      check_open
      output = Native.stream(@mode, @key, @iv, @offset, data)
      @offset += data.bytesize
      @plaintext << (@encrypts ? data : output) if authenticated?
      output
    end

    def check_open
      raise CipherError, "iv not set" unless @iv
      raise CipherError, "cipher operation failed: the message has ended, and the next needs a new iv" if @tag
    end

    def authenticate
      check_open
      @tag = Native.tag(@mode, @key, @iv, @associated, @plaintext)
      @plaintext = "".b
      raise AuthTagError, "AEAD authentication tag verification failed" unless @encrypts || expected_tag?
    end

    def expected_tag?
      length = @expected_tag&.bytesize
      return false unless length && (@tag_len ? length == @tag_len : length >= SHORTEST_SAFE_TAG)

      OpenSSL.fixed_length_secure_compare(@expected_tag, @tag.byteslice(0, length))
    end

    # `AES.new(256, :GCM)`
    class AES < Cipher
      def initialize(*parts) = super(["AES", *parts].join("-"))
    end

    [128, 192, 256].each do |bits|
      sized = const_set("AES#{bits}", Class.new(self))
      sized.define_method(:initialize) { |mode = "CBC"| super("AES-#{bits}-#{mode}") }
    end
  end
end
