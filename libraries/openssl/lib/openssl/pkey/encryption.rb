# frozen_string_literal: true

module OpenSSL
  module PKey
    # Private keys under a password: in PKCS #8 with PBES2, and in the headers of the older PEM files.
    module Encryption
      ROUNDS = 2048

      class << self
        def password(given, encrypts)
          given ||= yield(encrypts) if block_given?
          Native.bytes(given || raise(PKeyError, "the key needs a password"))
        end

        def seal_pkcs8(der, cipher, password)
          cipher = start(cipher).encrypt
          salt = Random.random_bytes(16)
          cipher.key = KDF.pbkdf2_hmac(password, salt:, iterations: ROUNDS, length: cipher.key_len, hash: "SHA256")
          derivation = DER.sequence(DER.octets(salt), DER.integer(ROUNDS), identifier("hmacWithSHA256", DER::NULL))
          scheme = DER.sequence(identifier("PBKDF2", derivation), identifier(cipher.name, DER.octets(cipher.random_iv)))
          DER.sequence(identifier("PBES2", scheme), DER.octets(cipher.update(der) + cipher.final))
        end

        def open_pkcs8(fields, password)
          scheme = parameters(fields, "PBES2")
          derivation = parameters(scheme, "PBKDF2")
          encryption = scheme.enter
          cipher = start(OIDs.short(encryption.oid)).decrypt
          salt = derivation.take(DER::OCTETS)
          iterations = derivation.integer
          derivation.maybe(DER::INTEGER)
          hash = derivation.done? ? "SHA1" : OIDs.short(derivation.enter.oid).delete_prefix("hmacWith")
          cipher.key = KDF.pbkdf2_hmac(password, salt:, iterations:, length: cipher.key_len, hash:)
          cipher.iv = checked_iv(encryption.take(DER::OCTETS))
          cipher.update(fields.take(DER::OCTETS)) + cipher.final
        end

        # The encrypted bytes, and the headers that go before them.
        def seal_pem(der, cipher, password)
          cipher = start(cipher).encrypt
          iv = Random.random_bytes(cipher.iv_len)
          headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: #{cipher.name},#{iv.unpack1("H*").upcase}\n\n"
          [apply_to_pem(cipher, iv, password, der), headers]
        end

        def open_pem(bytes, header, password)
          name, _, iv = header.partition(",")
          apply_to_pem(start(name).decrypt, checked_iv([iv].pack("H*")), password, bytes)
        end

        private

        def identifier(name, parameters) = DER.sequence(DER.oid(name), parameters)
        def checked_iv(bytes) = bytes.bytesize == 16 ? bytes : DER.malformed("invalid iv length")

        def start(cipher)
          cipher = Cipher.new(cipher.is_a?(Cipher) ? cipher.name : cipher)
          cipher.name.end_with?("CBC") ? cipher : raise(PKeyError, "unsupported cipher for a key: #{cipher.name}")
        end

        def parameters(fields, expected)
          algorithm = fields.enter
          name = OIDs.short(algorithm.oid)
          name == expected ? algorithm.enter : raise(PKeyError, "unsupported encryption of a key: #{name}")
        end

        def apply_to_pem(cipher, iv, password, bytes)
          cipher.pkcs5_keyivgen(password, iv.byteslice(0, 8), 1, "MD5")
          cipher.iv = iv
          cipher.update(bytes) + cipher.final
        end
      end
    end
    private_constant :Encryption
  end
end
