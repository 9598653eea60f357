# frozen_string_literal: true

require "openssl/cipher"
require "openssl/der"
require "openssl/kdf"

module OpenSSL
  # Public and private keys. As in OpenSSL 3, a key never changes once it is made.
  module PKey
    class PKeyError < OpenSSLError; end
    RSAError = ECError = PKeyError

    # What keys of every kind can do. A subclass has `oid`, `private?`, `sign_raw` and `verify_raw`, and privately
    # `algorithm`, `public_bytes` and `private_bytes`, which are the parts of its encodings.
    class PKey
      def self.new(...) = equal?(PKey) ? raise(TypeError, "OpenSSL::PKey::PKey can't be instantiated directly") : super

      def sign(digest, data, options = nil)
        raise ArgumentError, "private key is needed" unless private?

        sign_raw(digest || "SHA256", Digest.digest(digest || "SHA256", data), options)
      end

      def verify(digest, signature, data, options = nil)
        verify_raw(digest || "SHA256", signature, Digest.digest(digest || "SHA256", data), options)
      end

      def public_to_der = DER.sequence(algorithm, DER.bits(public_bytes))
      def public_to_pem = PEM.write("PUBLIC KEY", public_to_der)

      def private_to_der(cipher = nil, password = nil, &)
        require_private
        der = DER.sequence(DER.integer(0), algorithm, DER.octets(private_bytes))
        cipher ? Encryption.seal_pkcs8(der, cipher, Encryption.password(password, true, &)) : der
      end

      def private_to_pem(cipher = nil, password = nil, &)
        PEM.write("#{"ENCRYPTED " if cipher}PRIVATE KEY", private_to_der(cipher, password, &))
      end

      def compare?(other)
        raise TypeError, "cannot match different PKey types" unless other.is_a?(PKey) && oid == other.oid

        public_to_der == other.public_to_der
      end

      def inspect = "#{Kernel.instance_method(:to_s).bind_call(self).chop} oid=#{oid}>"

      private

      def require_private = private? || raise(PKeyError, "private key needed")

      # Becomes the key that `source` holds.
      def adopt(source, password, &)
        key = OpenSSL::PKey.read(source, password, &)
        raise PKeyError, "incorrect pkey type: #{key.oid}" unless key.oid == oid

        key.instance_variables.each { instance_variable_set(it, key.instance_variable_get(it)) }
      end

      # In the older format that each kind has for itself.
      def traditional_pem(label, cipher, password, &)
        return public_to_pem unless private?
        return PEM.write(label, to_der) unless cipher

        PEM.write(label, *Encryption.seal_pem(to_der, cipher, Encryption.password(password, true, &)))
      end
    end

    class << self
      def read(source, password = nil, &)
        bytes = PEM.read(source)
        blocks = PEM.der?(bytes) ? [PEM::Block.new("", {}, bytes)] : PEM.blocks(bytes)
        block = blocks.find { it.label.end_with?("PRIVATE KEY") }
        block ||= blocks.find { it.label.empty? || it.label.end_with?("PUBLIC KEY") }
        raise PKeyError, "Could not parse PKey" unless block

        cipher = block.headers["DEK-Info"]
        der = cipher ? Encryption.open_pem(block.der, cipher, Encryption.password(password, false, &)) : block.der
        parse(der, password, &)
      rescue PKeyError
        raise
      rescue OpenSSLError, RangeError => e
        raise PKeyError, "Could not parse PKey: #{e.message}"
      end

      def generate_key(algorithm, options = nil)
        options = (options || {}).to_h { |name, value| [name.to_s, value.to_s] }
        case algorithm.is_a?(PKey) ? algorithm : algorithm.upcase
        when "RSA"
          RSA.generate(options.fetch("rsa_keygen_bits", 2048).to_i, options.fetch("rsa_keygen_pubexp", 65_537).to_i)
        when "EC" then EC.generate(options.fetch("ec_paramgen_curve") { raise PKeyError, "no curve is given" })
        when EC then EC.generate(algorithm.group)
        when "ED25519" then Ed25519.new(Native::Curve.generate("ED25519"))
        else unsupported(algorithm)
        end
      end

      def new_raw_private_key(type, bytes) = type.to_s.casecmp?("ED25519") ? Ed25519.new(bytes) : unsupported(type)
      def new_raw_public_key(type, bytes) = type.to_s.casecmp?("ED25519") ? Ed25519.new(nil, bytes) : unsupported(type)

      private

      def unsupported(algorithm) = raise(PKeyError, "unsupported algorithm: #{algorithm}")

      # The types of its first two fields tell the formats apart.
      def parse(der, password, &)
        fields = DER.open(der)
        case DER.open(der).then { |ahead| Array.new(2) { ahead.raw.getbyte(0) } }
        when [DER::INTEGER, DER::INTEGER] then RSA.allocate.__send__(:decode, der)
        when [DER::INTEGER, DER::OCTETS] then EC.allocate.__send__(:decode_private, der)
        when [DER::SEQUENCE, DER::BITS] then build(fields.enter, :decode_public, fields.bits)
        when [DER::SEQUENCE, DER::OCTETS]
          parse_pkcs8(Encryption.open_pkcs8(fields, Encryption.password(password, false, &)))
        else parse_pkcs8(der)
        end
      end

      def parse_pkcs8(der)
        fields = DER.open(der).tap(&:integer)
        build(fields.enter, :decode_private, fields.take(DER::OCTETS))
      end

      def build(algorithm, decoder, bytes)
        case (name = OIDs.short(algorithm.oid))
        when "rsaEncryption" then RSA.allocate.__send__(:decode, bytes)
        when "id-ecPublicKey" then EC.allocate.__send__(decoder, bytes, algorithm.oid)
        when "ED25519"
          decoder == :decode_public ? Ed25519.new(nil, bytes) : Ed25519.new(DER::Reader.new(bytes).take(DER::OCTETS))
        else unsupported(name)
        end
      end
    end

    # A key that signs a message itself, and not its digest.
    class Ed25519 < PKey
      def initialize(seed, point = Native::Curve.public_point(oid, seed))
        @seed = seed && Native.bytes(seed)
        @point = (point && Native::Curve.convert_point(oid, point, false)) || raise(PKeyError, "invalid key length")
      end

      def oid = "ED25519"
      def private? = !@seed.nil?
      def raw_private_key = require_private && @seed.dup
      def raw_public_key = @point.dup
      def sign(digest, data, _options = nil) = refuse(digest) || Native::Curve.sign(oid, raw_private_key, data)

      def verify(digest, signature, data, _options = nil)
        refuse(digest) || Native::Curve.verify(oid, @point, signature, data)
      end

      private

      def refuse(digest) = digest && raise(PKeyError, "invalid digest: Ed25519 takes none")
      def algorithm = DER.sequence(DER.oid(oid))
      def public_bytes = @point
      def private_bytes = DER.octets(@seed)
    end
    private_constant :Ed25519
  end
end

require "openssl/pkey/encryption"
require "openssl/pkey/rsa"
require "openssl/pkey/ec"
