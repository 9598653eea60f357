# frozen_string_literal: true

require "openssl/digest"

module OpenSSL
  class HMACError < OpenSSLError; end

  # A hash with a key, which authenticates a message.
  class HMAC
    def self.digest(function, key, data) = Native::Hasher.start(Native.hash_name(function), key).update(data).result
    def self.hexdigest(function, key, data) = digest(function, key, data).unpack1("H*")
    def self.base64digest(function, key, data) = [digest(function, key, data)].pack("m0")

    def initialize(key, function)
      @start = Native::Hasher.start(Native.hash_name(function), key)
      reset
    end

    def initialize_copy(_original) = @state = @state.copy

    def reset
      @state = @start.copy
      self
    end

    def update(data)
      @state.update(data)
      self
    end
    alias << update

    def digest = @state.result
    def hexdigest = digest.unpack1("H*")
    alias to_s hexdigest
    alias inspect hexdigest

    def base64digest = [digest].pack("m0")

    def ==(other)
      return false unless other.is_a?(HMAC) && digest.bytesize == other.digest.bytesize

      OpenSSL.fixed_length_secure_compare(digest, other.digest)
    end
  end
end
