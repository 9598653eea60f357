# frozen_string_literal: true

require "openssl/der"

module OpenSSL
  # Any BER as a tree of objects, and back.
  module ASN1
    UNIVERSAL_TAG_NAME = %w[
      EOC BOOLEAN INTEGER BIT_STRING OCTET_STRING NULL OBJECT OBJECT_DESCRIPTOR EXTERNAL REAL ENUMERATED EMBEDDED_PDV
      UTF8STRING RELATIVE_OID - - SEQUENCE SET NUMERICSTRING PRINTABLESTRING T61STRING VIDEOTEXSTRING IA5STRING UTCTIME
      GENERALIZEDTIME GRAPHICSTRING ISO64STRING GENERALSTRING UNIVERSALSTRING CHARACTER_STRING BMPSTRING
    ].map { it unless it == "-" }.freeze
    UNIVERSAL_TAG_NAME.each_with_index { |name, tag| const_set(name, tag) if name }

    TAG_CLASSES = %i[UNIVERSAL APPLICATION CONTEXT_SPECIFIC PRIVATE].freeze
    # In the first byte, this stands for a tag that follows it.
    LONG_TAG = 31
    DEEPEST = 200
    TYPES = {}
    private_constant :TAG_CLASSES, :LONG_TAG, :DEEPEST, :TYPES

    # An element of any tag, whose value is a string or an array of elements.
    class ASN1Data
      attr_accessor :value, :tag, :tag_class, :indefinite_length
      alias infinite_length indefinite_length
      alias infinite_length= indefinite_length=

      def initialize(value, tag, tag_class)
        raise ASN1Error, "invalid tag class" unless tag_class.is_a?(Symbol)
        raise ASN1Error, "tag number for :UNIVERSAL too large" if tag_class == :UNIVERSAL && tag > LONG_TAG

        @tag = tag
        @value = value
        @tag_class = tag_class
        @indefinite_length = false
      end

      def to_der = encode(tag_class, tag, constructed?, content)

      private

      def constructed? = value.is_a?(Array)
      def content = constructed? ? value.grep_v(EndOfContent).map { DER.of(it) }.join : Native.bytes(value)

      def encode(tag_class, tag, constructed, content)
        raise ASN1Error, "a primitive cannot have an indefinite length" if indefinite_length && !constructed

        first = (TAG_CLASSES.index(tag_class) || raise(ASN1Error, "invalid tag class: #{tag_class}")) << 6
        first |= DER::CONSTRUCTED if constructed
        head = tag < LONG_TAG ? [first | tag].pack("C") : [first | LONG_TAG, tag].pack("Cw")
        parts = indefinite_length ? [head, "\x80", content, "\0\0"] : [head, DER.length(content.bytesize), content]
        parts.map(&:b).join
      end
    end

    # What the universal types share: they have a tag of their own, which another may replace or wrap.
    module Tagged
      attr_accessor :tagging

      def initialize(value, tag = nil, tagging = nil, tag_class = nil)
        raise ASN1Error, "invalid tagging method" unless tagging.nil? || tagging.is_a?(Symbol)
        raise ASN1Error, "must specify tag number" unless tag || (own_tag && !tagging)

        super(value, tag || own_tag, tag_class || (tagging ? :CONTEXT_SPECIFIC : :UNIVERSAL))
        @tagging = tagging
      end

      def to_der
        return super unless tagging == :EXPLICIT
        raise ASN1Error, "explicit tagging of unknown tag" unless own_tag

        encode(tag_class, tag, true, encode(:UNIVERSAL, own_tag, constructed?, content))
      end

      private

      def own_tag = TYPES.find { |_, type| is_a?(type) }&.first
    end
    private_constant :Tagged

    class Primitive < ASN1Data
      include Tagged

      private

      def constructed? = false

      def content
        case own_tag
        when BOOLEAN then value.nil? ? raise(TypeError, "Can't convert nil into Boolean") : DER.boolean(value)[-1]
        when INTEGER, ENUMERATED then DER.integer_content((BN.new(0) + value).to_i)
        when BIT_STRING then bit_content
        when NULL then value.nil? ? "" : raise(ASN1Error, "nil expected")
        when OBJECT then DER.oid_content(value)
        when UTCTIME, GENERALIZEDTIME then DER.time_content(own_tag, value)
        else super
        end
      end
    end

    class Constructive < ASN1Data
      include Tagged
      include Enumerable

      def each(&) = value.each(&).then { block_given? ? self : it }

      private

      def constructed? = true
    end

    { Boolean: 1, Integer: 2, BitString: 3, OctetString: 4, Null: 5, ObjectId: 6, Enumerated: 10, UTF8String: 12,
      Sequence: 16, Set: 17, NumericString: 18, PrintableString: 19, T61String: 20, VideotexString: 21, IA5String: 22,
      UTCTime: 23, GeneralizedTime: 24, GraphicString: 25, ISO64String: 26, GeneralString: 27, UniversalString: 28,
      BMPString: 30 }.each do |name, tag|
      type = TYPES[tag] = const_set(name, Class.new([SEQUENCE, SET].include?(tag) ? Constructive : Primitive))
      define_method(name) { |*arguments| type.new(*arguments) }
      module_function name
    end

    class EndOfContent < ASN1Data
      def initialize = super("", EOC, :UNIVERSAL)
    end

    def self.EndOfContent = EndOfContent.new

    class BitString
      attr_writer :unused_bits

      def unused_bits = @unused_bits || 0

      private

      def bit_content
        raise ASN1Error, "unused_bits must be in the range 0 to 7" unless unused_bits.between?(0, 7)

        bytes = Native.bytes(value)
        bytes.setbyte(-1, bytes.getbyte(-1) & (0xFF << unused_bits)) unless bytes.empty?
        [unused_bits, bytes].pack("Ca*")
      end
    end

    class ObjectId
      def self.register(oid, short_name, long_name)
        raise ASN1Error, "oid exists" if [oid, short_name, long_name].any? { OIDs::KNOWN.key?(it) }

        OIDs.add(oid, short_name, long_name)
        true
      end

      def oid = OIDs.dotted(value)&.dup || raise(ASN1Error, "unknown object name: #{value}")
      def sn = OIDs::KNOWN[value]&.short&.dup
      def ln = OIDs::KNOWN[value]&.long&.dup
      alias short_name sn
      alias long_name ln
      def ==(other) = other.is_a?(ObjectId) && oid == other.oid
    end

    class << self
      def decode(source)
        reader = DER::Reader.new(DER.of(source))
        read(reader, 0).tap { reader.finish }
      end

      def decode_all(source) = DER::Reader.new(DER.of(source)).map { read(it, 0) }

      private

      def read(reader, depth)
        raise ASN1Error, "nesting depth #{depth} exceeds limit" if depth > DEEPEST

        first = reader.byte
        tag = first.allbits?(LONG_TAG) ? read_long_tag(reader) : first & LONG_TAG
        tag_class = TAG_CLASSES[first >> 6]
        length = reader.length
        return read_constructed(reader, length, tag, tag_class, depth) if first.anybits?(DER::CONSTRUCTED)

        content = reader.advance(length || DER.malformed("indefinite length for primitive value"))
        tag_class == :UNIVERSAL ? primitive(tag, content) : ASN1Data.new(content, tag, tag_class)
      end

      def read_long_tag(reader)
        bytes = [reader.byte]
        bytes << reader.byte while bytes.last >= 0x80
        bytes.size > 5 ? DER.malformed("header too long") : bytes.pack("C*").unpack1("w")
      end

      def read_constructed(reader, length, tag, tag_class, depth)
        items = length ? DER::Reader.new(reader.advance(length)).map { read(it, depth + 1) } : []
        unless length
          items << read(reader, depth + 1) until items.last.is_a?(EndOfContent)
          items.pop
        end
        type = [SEQUENCE, SET].include?(tag) ? TYPES[tag] : Constructive
        element = tag_class == :UNIVERSAL ? type.new(items, tag) : ASN1Data.new(items, tag, tag_class)
        element.tap { it.indefinite_length = length.nil? }
      end

      def primitive(tag, content)
        case tag
        when EOC then content.empty? ? EndOfContent.new : DER.malformed("EOC not empty")
        when BOOLEAN then content.bytesize == 1 ? Boolean.new(content != "\0") : DER.malformed("invalid boolean")
        when INTEGER, ENUMERATED then TYPES[tag].new(BN.new(DER.signed(content)))
        when BIT_STRING then bit_string(*content.unpack("Ca*"))
        when NULL then content.empty? ? Null.new(nil) : DER.malformed("null is wrong length")
        when OBJECT then ObjectId.new(OIDs.short(DER.dotted(content)))
        when UTCTIME, GENERALIZEDTIME then TYPES[tag].new(DER.parse_time(tag, content))
        when SEQUENCE, SET then DER.malformed("type not constructed")
        else TYPES[tag]&.new(content) || ASN1Data.new(content, tag, :UNIVERSAL)
        end
      end

      def bit_string(unused_bits, bytes)
        DER.malformed("invalid bit string bits left") unless unused_bits&.between?(0, 7)
        BitString.new(bytes).tap { it.unused_bits = unused_bits }
      end
    end
  end
end
