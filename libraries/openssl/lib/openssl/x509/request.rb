# frozen_string_literal: true

module OpenSSL
  module X509
    class AttributeError < OpenSSLError; end

    # Something that a request says besides its subject, such as the extensions that it asks for.
    class Attribute
      include Dumpable

      # `new(der)` or `new(oid, set)`
      def initialize(source, value = nil)
        DER.raising(AttributeError) do
          source, value = DER.open(DER.of(source)).then { [it.oid, it.raw] } if value.nil?
          @oid = DER.oid(source)
          @value = DER::Reader.new(DER.of(value)).raw(DER::SET)
        end
      end

      def oid = OIDs.short(DER::Reader.new(@oid).oid)
      def value = ASN1.decode(@value)
      def to_der = DER.sequence(@oid, @value)
      def ==(other) = other.is_a?(Attribute) && to_der == other.to_der
    end

    # A request for a certificate, signed by the key that it is for.
    class Request
      include Signed
      include Dumpable

      ATTRIBUTES_TAG = 0xA0
      private_constant :ATTRIBUTES_TAG

      def initialize(source = (is_blank = true))
        @version = 0
        @subject = Name.new
        @attributes = []
        DER.raising(RequestError) { decode(decode_signed(source, /CERTIFICATE REQUEST\z/)) } unless is_blank
      rescue NameError, AttributeError => e
        raise RequestError, e.message
      end

      def attributes = @attributes.dup

      def attributes=(attributes)
        change { @attributes = typed(attributes, Array).map { typed(it, Attribute) } }
      end

      def add_attribute(attribute) = attribute.tap { self.attributes = [*@attributes, attribute] }
      def to_pem = PEM.write("CERTIFICATE REQUEST", to_der)
      alias to_s to_pem

      private

      def error_class = RequestError

      def decode(fields)
        @version = fields.integer
        @subject = Name.new(fields.raw)
        @key_info = fields.raw(DER::SEQUENCE)
        @attributes = DER::Reader.new(fields.maybe(ATTRIBUTES_TAG) || "").map { Attribute.new(it.raw) }
      end

      def encode_body
        raise RequestError, "the public key is missing" unless @key_info

        attributes = DER.element(ATTRIBUTES_TAG, *@attributes.map(&:to_der).sort)
        DER.sequence(DER.integer(version), @subject.to_der, @key_info, attributes)
      end
    end
  end
end
