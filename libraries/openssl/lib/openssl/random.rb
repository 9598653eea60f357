# frozen_string_literal: true

require "openssl/native"

module OpenSSL
  # Random bytes, which come straight from the system. There is no generator here to seed.
  module Random
    class RandomError < OpenSSLError; end

    module_function

    def random_bytes(length) = ::Random.urandom(length)
    def pseudo_bytes(length) = ::Random.urandom(length)
    def status? = true
  end
end
