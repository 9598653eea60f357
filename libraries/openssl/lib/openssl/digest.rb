# frozen_string_literal: true

require "digest"
require "openssl/native"

module OpenSSL
  # A hash function, chosen by its name.
  class Digest < ::Digest::Class
    class DigestError < OpenSSLError; end

    def self.digest(name, data) = Native::Hasher.start(Native.hash_name(name)).update(data).result

    attr_reader :name

    def initialize(name, data = nil)
      @name = Native.hash_name(name)
      reset
      update(data) unless data.nil?
    end

    def initialize_copy(_original) = @state = @state.copy

    def reset
      @state = Native::Hasher.start(@name)
      self
    end

    def update(data)
      @state.update(data)
      self
    end
    alias << update

    def block_length = @state.block_length
    def digest_length = finish.bytesize

    %w[MD5 RIPEMD160 SHA1 SHA224 SHA256 SHA384 SHA512].each do |name|
      function = const_set(name, Class.new(self))
      function.define_method(:initialize) { |data = nil| super(name, data) }
      function.define_singleton_method(:digest) { |data| Digest.digest(name, data) }
    end

    private

    def finish = @state.result
  end

  def self.Digest(name) = Digest.const_get(name)

  module Native
    HASH_NAMES = %w[MD5 RIPEMD160 SHA1 SHA224 SHA256 SHA384 SHA512 SHA512-224 SHA512-256 SHA3-224 SHA3-256 SHA3-384
                    SHA3-512].flat_map { |name| [[name, name], [name.downcase, name]] }.to_h.freeze

    # The usual name of a hash function that is given as a Digest, or by any of its names.
    def self.hash_name(function)
      return function.name if function.is_a?(Digest)

      HASH_NAMES.fetch(function) do
        given = bytes(function)
        name = given.upcase.delete_prefix("RSA-").sub(/\ASHA2?-/, "SHA").sub(%r{(?<=SHA512)/}, "-")
        HASH_NAMES.fetch(name.sub(/\A(RMD|RIPEMD-)160\z/, "RIPEMD160")) do
          raise Digest::DigestError, "unsupported digest algorithm: #{given}"
        end
      end
    end
  end
end
