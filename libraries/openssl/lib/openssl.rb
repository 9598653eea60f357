# frozen_string_literal: true

require "openssl/native"
require "openssl/digest"
require "openssl/hmac"
require "openssl/kdf"
require "openssl/cipher"
require "openssl/random"
require "openssl/ssl"

module OpenSSL
  # The releases of Ruby's library and of OpenSSL whose behaviour this one has. Programs choose their calls by them.
  VERSION = "4.0.2"
  OPENSSL_VERSION_NUMBER = 0x30500000
  OPENSSL_VERSION = "OpenSSL 3.5.0 (compatible; Inlay on RustCrypto and rustls)"
  OPENSSL_LIBRARY_VERSION = OPENSSL_VERSION
  OPENSSL_FIPS = false

  class << self
    def fips_mode = false

    def fips_mode=(enabled)
      raise OpenSSLError, "FIPS mode is not supported" if enabled
    end

    # Every failure is raised, so none is left in a queue.
    def errors = []

    # Takes a time that tells nothing of where the strings differ. Their hashes have one length, as they may not.
    def secure_compare(left, right)
      fixed_length_secure_compare(Digest.digest("SHA256", left), Digest.digest("SHA256", right)) && left == right
    end
  end
end
