# frozen_string_literal: true

module OpenSSL
  module PKey
    class RSA < PKey
      include Dumpable

      PKCS1_PADDING = 1
      NO_PADDING = 3
      PKCS1_OAEP_PADDING = 4

      # In the order of PKCS #1.
      NUMBERS = %w[n e d p q dmp1 dmq1 iqmp].freeze
      OPTIONS = %w[rsa_padding_mode rsa_pss_saltlen rsa_mgf1_md rsa_oaep_md rsa_oaep_label].freeze
      private_constant :NUMBERS, :OPTIONS

      def self.generate(bits, exponent = 65_537) = new(Native.integer(bits), exponent)

      # `new(bits, exponent = 65537)` or `new(encoded, password = nil)`
      def initialize(source, extra = nil, &)
        source.is_a?(Integer) ? generate(source, extra || 65_537) : adopt(source, extra, &)
      end

      NUMBERS.each_with_index { |name, index| define_method(name) { @numbers[index]&.to_bn } }
      def params = NUMBERS.to_h { [it, public_send(it)] }

      %i[set_key set_factors set_crt_params].each do |name|
        define_method(name) { |*| raise PKeyError, "rsa##{name}= is incompatible with OpenSSL 3.0" }
      end

      def oid = "rsaEncryption"
      def public? = true
      def private? = @numbers.size > 2
      def public_key = RSA.new(public_to_der)
      def to_der = private? ? private_bytes : public_to_der
      def export(cipher = nil, password = nil, &) = traditional_pem("RSA PRIVATE KEY", cipher, password, &)
      alias to_pem export
      alias to_s export

      def sign_raw(digest, data, options = nil)
        require_private
        options = checked(options)
        signature = case options.fetch("rsa_padding_mode", "pkcs1")
                    when "pkcs1" then @key.sign(digest_info(digest, data))
                    when "pss"
                      salt = salt_length(options, data) || longest_salt(data)
                      @key.sign_pss(pss_hash(digest, options), data, salt)
                    when "none" then @key.unpadded(data, true)
                    end
        signature || raise(PKeyError, "cannot sign: the data or the padding does not suit the key")
      end

      def verify_raw(digest, signature, data, options = nil)
        options = checked(options)
        case options.fetch("rsa_padding_mode", "pkcs1")
        when "pkcs1" then @key.verify(signature, digest_info(digest, data))
        when "pss" then @key.verify_pss(signature, pss_hash(digest, options), data, *salt_length(options, data))
        else raise PKeyError, "illegal or unsupported padding mode"
        end
      end

      def sign_pss(digest, data, salt_length:, mgf1_hash:) = sign(digest, data, pss_options(salt_length, mgf1_hash))

      def verify_pss(digest, signature, data, salt_length:, mgf1_hash:)
        verify(digest, signature, data, pss_options(salt_length, mgf1_hash))
      end

      def encrypt(data, options = nil) = crypt(data, false, checked(options))
      def decrypt(data, options = nil) = require_private && crypt(data, true, checked(options))
      def public_encrypt(data, padding = PKCS1_PADDING) = encrypt(data, padding_options(padding))
      def private_decrypt(data, padding = PKCS1_PADDING) = decrypt(data, padding_options(padding))
      def private_encrypt(data, padding = PKCS1_PADDING) = sign_raw(nil, data, padding_options(padding))

      def public_decrypt(signature, padding = PKCS1_PADDING)
        block = @key.unpadded(signature, false) || raise(PKeyError, "the data does not suit the key")
        return block if padding == NO_PADDING

        data = block[/\A\x00\x01\xFF+\x00(.*)\z/mn, 1]
        padding == PKCS1_PADDING && data && @key.verify(signature, data) ? data : raise(PKeyError, "invalid padding")
      end

      private

      def algorithm = DER.sequence(DER.oid(oid), DER::NULL)
      def public_bytes = DER.sequence(*@numbers.first(2).map { DER.integer(it) })
      def private_bytes = DER.sequence(*[0, *@numbers].map { DER.integer(it) })

      def generate(bits, exponent)
        numbers = Native::Rsa.generate(bits, exponent) || raise(PKeyError, "invalid key size or exponent")
        n, e, d, p, q = numbers.map { DER.unsigned(it) }
        assign([n, e, d, p, q, d % (p - 1), d % (q - 1), q.to_bn.mod_inverse(p).to_i])
      end

      def decode(der)
        numbers = DER.open(der).map(&:integer)
        is_private = numbers.size == NUMBERS.size + 1 && numbers.shift.zero?
        DER.malformed("not an RSA key") unless is_private || numbers.size == 2
        assign(numbers)
      end

      # A key that is built from a JWK may have zeros for its primes, which are then found from the exponents.
      def assign(numbers)
        @numbers = numbers.freeze
        given = numbers.first(numbers[3]&.zero? ? 3 : 5)
        @key = Native::Rsa.from(*given.map { it.to_bn.to_s(2) }) if given.all?(&:positive?)
        @key ? self : raise(PKeyError, "invalid or unsupported RSA key")
      end

      def checked(options)
        options = (options || {}).to_h { |name, value| [name.to_s, value.to_s] }
        unknown = (options.keys - OPTIONS).first
        unknown ? raise(PKeyError, "unsupported option: #{unknown}") : options
      end

      def padding_options(padding)
        modes = { PKCS1_PADDING => "pkcs1", NO_PADDING => "none", PKCS1_OAEP_PADDING => "oaep" }
        { rsa_padding_mode: modes.fetch(padding) { raise PKeyError, "unsupported padding mode" } }
      end

      def pss_options(salt, hash)
        { rsa_padding_mode: "pss", rsa_pss_saltlen: salt, rsa_mgf1_md: Native.hash_name(hash) }
      end

      def digest_info(digest, data)
        return data unless digest

        digest = Digest.new(digest)
        raise PKeyError, "invalid digest length" unless Native.bytes(data).bytesize == digest.digest_length

        DER.sequence(DER.sequence(DER.oid(digest.name), DER::NULL), DER.octets(data))
      end

      def pss_hash(digest, options)
        name = Native.hash_name(digest)
        return name if Native.hash_name(options.fetch("rsa_mgf1_md", name)) == name

        raise NotImplementedError, "PSS with another hash function for its mask"
      end

      def longest_salt(digest) = ((n.num_bits + 6) / 8) - digest.bytesize - 2

      # It is nil if it is left open.
      def salt_length(options, digest)
        case (length = options["rsa_pss_saltlen"])
        when nil, "auto", "-2" then nil
        when "digest", "-1" then digest.bytesize
        when "max", "-3" then longest_salt(digest)
        else Integer(length, exception: false) || raise(PKeyError, "unsupported salt length type")
        end
      end

      def crypt(data, decrypts, options)
        hash = Native.hash_name(options.fetch("rsa_oaep_md", "SHA1"))
        mask_hash = Native.hash_name(options.fetch("rsa_mgf1_md", hash))
        output = case options.fetch("rsa_padding_mode", "pkcs1")
                 when "pkcs1" then @key.pkcs1(data, decrypts)
                 when "oaep"
                   @key.oaep(data, decrypts, hash, mask_hash, [options["rsa_oaep_label"].to_s].pack("H*"))
                 when "none" then @key.unpadded(data, decrypts)
                 end
        output || raise(PKeyError, "the data or the padding does not suit the key")
      end
    end
  end
end
