# frozen_string_literal: true

require "openssl/bn"
require "openssl/oids"

module OpenSSL
  module ASN1
    class ASN1Error < OpenSSLError; end
  end

  # Reads and writes the encoding of keys and certificates. A tag here is the whole first byte of an element.
  module DER
    BOOLEAN = 1
    INTEGER = 2
    BITS = 3
    OCTETS = 4
    OID = 6
    UTC_TIME = 23
    GENERALIZED_TIME = 24
    SEQUENCE = 0x30
    SET = 0x31
    NULL = "\x05\x00".b.freeze
    CONSTRUCTED = 0x20

    # A cursor over elements that follow each other. Whatever is not as it is asked for raises ASN1Error.
    class Reader
      attr_reader :offset

      def initialize(bytes)
        @bytes = bytes
        @offset = 0
      end

      def done? = @offset == @bytes.bytesize
      def tag = @bytes.getbyte(@offset)
      def finish = done? || DER.malformed("trailing data")
      def byte = advance(1).getbyte(0)

      def advance(count)
        DER.malformed("too long") if count > @bytes.bytesize - @offset
        @offset += count
        @bytes.byteslice(@offset - count, count)
      end

      # It is nil if it is indefinite.
      def length
        first = byte
        first < 0x80 ? first : (DER.unsigned(advance(first - 0x80)) if first > 0x80)
      end

      # The content of the next element.
      def take(expected = tag)
        DER.malformed("wrong tag") unless byte == expected
        advance(length || DER.malformed("indefinite length"))
      end

      # The next element, with its header.
      def raw(expected = tag)
        start = @offset
        take(expected)
        @bytes.byteslice(start...@offset)
      end

      def maybe(expected) = (take if tag == expected)
      def enter(expected = SEQUENCE) = Reader.new(take(expected))
      def integer = DER.signed(take(INTEGER))
      def boolean = (maybe(BOOLEAN) || "\0") != "\0"
      def oid = DER.dotted(take(OID))
      def time = DER.parse_time(tag, take)

      # The bytes of a bit string.
      def bits = take(BITS).byteslice(1..) || DER.malformed("empty bit string")

      # What the block makes of each of the elements that are left.
      def map
        items = []
        items << yield(self) until done?
        items
      end
    end

    class << self
      def malformed(why) = raise(ASN1::ASN1Error, why)

      # A reader inside the sequence that `bytes` consist of.
      def open(bytes) = Reader.new(bytes).then { |outer| outer.enter.tap { outer.finish } }

      # The bytes of a string, or of an object that has `to_der`.
      def of(source) = Native.bytes(source.respond_to?(:to_der) ? source.to_der : source)

      def raising(error)
        yield
      rescue ASN1::ASN1Error => e
        raise error, e.message
      end

      def unsigned(bytes) = bytes.unpack1("H*").to_i(16)
      def padded(number, size) = [number.to_s(16).rjust(size * 2, "0")].pack("H*")

      def signed(bytes)
        first, second = bytes.unpack("cc")
        malformed("illegal padding") if first.nil? || (second && first == second >> 7)
        first.negative? ? unsigned(bytes) - (1 << (8 * bytes.bytesize)) : unsigned(bytes)
      end

      def dotted(bytes)
        malformed("invalid object encoding") if bytes.empty? || bytes.getbyte(-1) >= 0x80 || bytes.bytesize > 586
        first, *rest = bytes.unpack("w*")
        top = [first / 40, 2].min
        [top, first - (top * 40), *rest].join(".")
      end

      def parse_time(tag, text)
        pattern = { UTC_TIME => /\A(\d\d)(\d{10})Z\z/, GENERALIZED_TIME => /\A(\d{4})(\d{10})Z\z/ }[tag]
        year, rest = (pattern&.match(text) || malformed("bad time format")).captures
        century = year.to_i < 50 ? 2000 : 1900
        Time.utc(year.to_i + (tag == UTC_TIME ? century : 0), *rest.scan(/../).map(&:to_i))
      rescue ArgumentError
        malformed("bad time format")
      end

      def length(count)
        return [count].pack("C") if count < 0x80

        bytes = BN.new(count).to_s(2)
        [0x80 + bytes.size, bytes].pack("Ca*")
      end

      def element(tag, *parts)
        content = parts.compact.map(&:b).join
        [tag, length(content.bytesize), content].pack("Ca*a*")
      end

      def sequence(*parts) = element(SEQUENCE, *parts)
      def octets(bytes) = element(OCTETS, bytes)
      def bits(bytes) = element(BITS, "\0", bytes)
      def boolean(value) = element(BOOLEAN, value ? "\xFF" : "\0")
      def integer(number) = element(INTEGER, integer_content(number.to_i))
      def oid(name) = element(OID, oid_content(name))

      def integer_content(number)
        size = (number.bit_length / 8) + 1
        padded(number % (1 << (8 * size)), size)
      end

      def oid_content(name)
        top, second, *rest = (OIDs.dotted(name) || malformed("unknown object name: #{name}")).split(".").map(&:to_i)
        [(top * 40) + second, *rest].pack("w*")
      end

      def time_content(tag, time) = Time.at(time.to_i).utc.strftime(tag == UTC_TIME ? "%y%m%d%H%M%SZ" : "%Y%m%d%H%M%SZ")

      def time(time)
        tag = time.year.between?(1950, 2049) ? UTC_TIME : GENERALIZED_TIME
        element(tag, time_content(tag, time))
      end
    end
  end

  # DER in Base64, between two lines that label it.
  module PEM
    Block = Struct.new(:label, :headers, :der)

    # Those in `text`, whatever lies between them.
    def self.blocks(text)
      text.scan(/-----BEGIN ([A-Z0-9 ]+)-----[ \t]*\r?\n((?:[^-]++|-(?!----))*+)-----END \1-----/).map do |label, body|
        headers, lines = body.lines.partition { it.include?(":") }
        Block.new(label, headers.to_h { it.split(":", 2).map(&:strip) }, lines.join.unpack1("m"))
      end
    end

    def self.write(label, der, headers = nil)
      "-----BEGIN #{label}-----\n#{headers}#{[der].pack("m48")}-----END #{label}-----\n".b
    end

    # The bytes of a string, a file, or an object that has `to_der`.
    def self.read(source) = DER.of(source.is_a?(IO) ? source.read : source)

    # Whether `bytes` are one DER sequence, and so no text.
    def self.der?(bytes)
      bytes.getbyte(0) == DER::SEQUENCE && bytes.getbyte(1).to_i.then { it >= 0x80 || it == bytes.bytesize - 2 }
    end

    # The DER that `source` is, or has under labels that match.
    def self.contents(source, label)
      bytes = read(source)
      der?(bytes) ? [DER::Reader.new(bytes).raw] : blocks(bytes).select { it.label.match?(label) }.map(&:der)
    end
  end

  # Gives an object to Marshal as its DER.
  module Dumpable
    def self.included(type) = type.define_singleton_method(:_load) { |der| new(der) }
    def _dump(_depth) = to_der
  end

  private_constant :DER, :PEM, :Dumpable
end
