# frozen_string_literal: true

module OpenSSL
  module X509
    # What certificates and requests share: a body, its signature, a subject and its key.
    #
    # The body stays byte for byte as it was read until a field is set. A class has `encode_body` and `error_class`.
    module Signed
      HASHES = %w[MD5 SHA1 SHA224 SHA256 SHA384 SHA512].freeze
      # The optional fields of the parameters of PSS.
      PSS_HASH = 0xA0
      PSS_MASK = 0xA1
      PSS_SALT = 0xA2
      private_constant :HASHES, :PSS_HASH, :PSS_MASK, :PSS_SALT

      attr_reader :version

      def subject = @subject.dup

      def version=(version)
        version = Native.integer(version)
        version.negative? ? raise(error_class, "version must be >= 0!") : change { @version = version }
      end

      def subject=(name)
        change { @subject = typed(name, Name).dup }
      end

      def public_key=(key)
        change { @key_info = typed(key, PKey::PKey).public_to_der }
      end

      def public_key
        @public_key || PKey.read(@key_info || "").tap { @public_key = it unless frozen? }
      rescue PKey::PKeyError => e
        raise error_class, e.message
      end

      def signature_algorithm = @algorithm ? OIDs.long(DER.open(@algorithm).oid) : "NULL"

      def sign(key, digest)
        raise ArgumentError, "private key is needed" unless typed(key, PKey::PKey).private?

        hash = Native.hash_name(digest || "SHA256") unless key.oid == "ED25519"
        change { @algorithm = DER.raising(error_class) { algorithm_for(key, hash) } }
        @body = encode_body
        @signature = "\0".b + key.sign(hash, @body)
        self
      end

      def verify(key)
        typed(key, PKey::PKey)
        key_type, hash, options = DER.raising(error_class) { scheme }
        raise error_class, "wrong public key type" unless key.oid == key_type

        @signature.start_with?("\0") && key.verify(hash, @signature[1..], body, options)
      rescue PKey::PKeyError
        false
      end

      def to_der
        raise error_class, "not signed" unless signed?

        DER.sequence(body, @algorithm, DER.element(DER::BITS, @signature))
      end

      def ==(other) = equal?(other) || (other.is_a?(Signed) && signed? && other.signed? && to_der == other.to_der)

      protected

      def signed? = !@signature.nil?

      private

      def body = @body || encode_body

      def change
        yield
        @body = @public_key = @profile = nil
      end

      def typed(object, type)
        object.is_a?(type) ? object : raise(TypeError, "wrong argument type #{object.class} (expected #{type})")
      end

      # Gives a reader of the body's fields.
      def decode_signed(source, label)
        parts = DER.open(PEM.contents(source, label).first || DER.malformed("no start line"))
        @body, @algorithm = Array.new(2) { parts.raw(DER::SEQUENCE) }
        @signature = parts.take(DER::BITS)
        parts.finish
        signature_algorithm
        DER.open(@body)
      end

      def algorithm_for(key, hash)
        case key
        when PKey::RSA then DER.sequence(DER.oid("RSA-#{hash}"), DER::NULL)
        when PKey::EC then DER.sequence(DER.oid("ecdsa-with-#{hash}"))
        else DER.sequence(DER.oid(key.oid))
        end
      end

      # The type of key that signed, its hash function and its options.
      def scheme
        fields = DER.open(@algorithm || DER.malformed("not signed"))
        case (name = OIDs.short(fields.oid))
        when *HASHES.map { "RSA-#{it}" } then ["rsaEncryption", name.delete_prefix("RSA-")]
        when *HASHES.map { "ecdsa-with-#{it}" } then ["id-ecPublicKey", name.delete_prefix("ecdsa-with-")]
        when "RSASSA-PSS" then pss_scheme(fields.enter)
        when "ED25519" then [name]
        else DER.malformed("unknown signature algorithm")
        end
      end

      def pss_scheme(fields)
        hash = fields.maybe(PSS_HASH)&.then { OIDs.short(DER.open(it).oid) } || "SHA1"
        mask_hash = fields.maybe(PSS_MASK)&.then { OIDs.short(DER.open(it).tap(&:oid).enter.oid) } || "SHA1"
        salt = fields.maybe(PSS_SALT)&.then { DER::Reader.new(it).integer } || 20
        is_known = hash == mask_hash && %w[SHA1 SHA256 SHA384 SHA512].include?(hash) && salt.between?(0, 2048)
        DER.malformed("invalid pss parameters") unless is_known
        ["rsaEncryption", hash, { rsa_padding_mode: "pss", rsa_pss_saltlen: salt }]
      end
    end
    private_constant :Signed
  end
end
