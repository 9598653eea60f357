# frozen_string_literal: true

module OpenSSL
  module PKey
    # A key on one of NIST's curves.
    class EC < PKey
      include Dumpable

      NAMED_CURVE = 1
      DEGREES = { "prime256v1" => 256, "secp384r1" => 384, "secp521r1" => 521 }.freeze
      # The optional fields of SEC 1's private key.
      CURVE_TAG = 0xA0
      POINT_TAG = 0xA1
      private_constant :DEGREES, :CURVE_TAG, :POINT_TAG

      class Group
        class Error < OpenSSLError; end

        attr_reader :curve_name

        def initialize(source)
          name = source.is_a?(Group) ? source.curve_name : source.to_s
          @curve_name = DEGREES.find { |known, degree| [known, "P-#{degree}"].include?(name) }&.first
          raise Error, "unsupported curve: #{name}" unless @curve_name
        end

        def degree = DEGREES[curve_name]
        def asn1_flag = NAMED_CURVE
        def point_conversion_form = :uncompressed
        def to_der = DER.oid(curve_name)
        def to_pem = PEM.write("EC PARAMETERS", to_der)
        def ==(other) = other.is_a?(Group) && curve_name == other.curve_name
        alias eql? ==
        def hash = curve_name.hash
      end

      # A point that is on its curve, and not at infinity.
      class Point
        class Error < OpenSSLError; end

        attr_reader :group

        def initialize(group, encoded = nil)
          return initialize(group.group, group.to_bn) if group.is_a?(Point)

          @group = group
          @bytes = Native::Curve.convert_point(group.curve_name, encoded.is_a?(BN) ? encoded.to_s(2) : encoded, false)
          raise Error, "point is not on curve" unless @bytes
        end

        def to_octet_string(form)
          unless form in :compressed | :uncompressed
            raise ArgumentError, "unsupported point conversion form #{form.inspect}"
          end

          form == :compressed ? Native::Curve.convert_point(group.curve_name, @bytes, true) : @bytes.dup
        end

        def to_bn(form = :uncompressed) = BN.new(to_octet_string(form), 2)
        def on_curve? = true
        def infinity? = false
        def ==(other) = other.is_a?(Point) && to_bn == other.to_bn
        alias eql? ==
        def hash = @bytes.hash
      end

      def self.builtin_curves = DEGREES.map { |name, bits| [name, "NIST/SECG curve over a #{bits} bit prime field"] }

      def self.generate(curve)
        key = allocate
        key.__send__(:use_curve, curve)
        key.__send__(:use_secret, Native::Curve.generate(key.group.curve_name))
      end

      attr_reader :group, :public_key

      # `new(curve)`, which has no key, or `new(encoded, password = nil)`
      def initialize(source, password = nil, &)
        is_curve = source.is_a?(Group) || (source.is_a?(String) && source.b.match?(/\A[\w-]+\z/))
        is_curve ? use_curve(source) : adopt(source, password, &)
      end

      %i[generate_key! generate_key group= private_key= public_key=].each do |name|
        define_method(name) { |*| raise PKeyError, "pkeys are immutable on OpenSSL 3.0" }
      end

      def oid = "id-ecPublicKey"
      def private_key = @secret && BN.new(@secret, 2)
      def private? = !@secret.nil?
      def public? = !@public_key.nil?
      alias private_key? private?
      alias public_key? public?
      def check_key = public? || raise(PKeyError, "public key needed")

      def to_der = private? ? private_bytes(DER.element(CURVE_TAG, group.to_der)) : public_to_der
      def export(cipher = nil, password = nil, &) = traditional_pem("EC PRIVATE KEY", cipher, password, &)
      alias to_pem export

      def sign_raw(_digest, data, _options = nil)
        require_private
        halves = Native::Curve.sign(group.curve_name, @secret, data) || raise(PKeyError, "cannot sign")
        encode_signature(halves.unpack("a#{size}a*").map { DER.unsigned(it) })
      end

      def verify_raw(_digest, signature, data, _options = nil)
        signature = Native.bytes(signature)
        numbers = DER.raising(PKeyError) { DER.open(signature).map(&:integer) }
        raise PKeyError, "malformed signature" unless numbers.size == 2 && encode_signature(numbers) == signature
        return false unless numbers.all? { it.positive? && it.bit_length <= group.degree }

        Native::Curve.verify(group.curve_name, public_bytes, numbers.map { DER.padded(it, size) }.join, data)
      end

      def dsa_sign_asn1(digest) = sign_raw(nil, digest)
      def dsa_verify_asn1(digest, signature) = verify_raw(nil, signature, digest)
      def derive(peer) = peer.is_a?(EC) ? dh_compute_key(peer.public_key) : raise(PKeyError, "different key types")

      def dh_compute_key(point)
        require_private
        Native::Curve.derive(group.curve_name, @secret, point.to_bn.to_s(2)) || raise(PKeyError, "different parameters")
      end

      private

      def size = (group.degree + 7) / 8
      def encode_signature(numbers) = DER.sequence(*numbers.map { DER.integer(it) })
      def algorithm = DER.sequence(DER.oid(oid), group.to_der)
      def public_bytes = check_key && public_key.to_octet_string(:uncompressed)

      def private_bytes(curve = nil)
        DER.sequence(DER.integer(1), DER.octets(@secret), curve, DER.element(POINT_TAG, DER.bits(public_bytes)))
      end

      def use_curve(curve)
        @group = Group.new(curve)
      rescue Group::Error => e
        raise PKeyError, e.message
      end

      def use_secret(secret)
        @secret = DER.padded(DER.unsigned(secret), size)
        point = Native::Curve.public_point(group.curve_name, @secret) || raise(PKeyError, "invalid private key")
        @public_key = Point.new(group, point)
        self
      end

      def decode_private(der, curve = nil)
        fields = DER.open(der).tap(&:integer)
        secret = fields.take(DER::OCTETS)
        use_curve(OIDs.short(curve || fields.enter(CURVE_TAG).oid))
        use_secret(secret)
      end

      def decode_public(point, curve)
        @public_key = Point.new(use_curve(OIDs.short(curve)), point)
        self
      rescue Point::Error => e
        raise PKeyError, e.message
      end
    end
  end
end
