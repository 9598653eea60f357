# frozen_string_literal: true

require "openssl/digest"

module OpenSSL
  # Derives keys from passwords and from other keys.
  module KDF
    class KDFError < OpenSSLError; end

    module_function

    def pbkdf2_hmac(password, salt:, iterations:, length:, hash:)
      Native.pbkdf2(Native.hash_name(hash), password, salt, iterations, length)
    end

    def hkdf(secret, salt:, info:, length:, hash:) = Native.hkdf(Native.hash_name(hash), secret, salt, info, length)

    # `N` cannot be a parameter's name, so the keywords are checked here.
    def scrypt(password, **options)
      names = %i[salt N r p length]
      { "missing" => names - options.keys, "unknown" => options.keys - names }.each do |fault, keys|
        raise ArgumentError, "#{fault} keyword#{"s" if keys.size > 1}: #{keys.map(&:inspect).join(", ")}" if keys.any?
      end
      Native.scrypt(password, *options.values_at(*names))
    end
  end

  # The older way to call PBKDF2.
  module PKCS5
    module_function

    def pbkdf2_hmac(password, salt, iterations, length, hash)
      KDF.pbkdf2_hmac(password, salt:, iterations:, length:, hash:)
    end

    def pbkdf2_hmac_sha1(password, salt, iterations, length) = pbkdf2_hmac(password, salt, iterations, length, "SHA1")
  end
end
