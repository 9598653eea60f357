# frozen_string_literal: true

module OpenSSL
  module X509
    # A distinguished name.
    class Name
      include Comparable
      include Dumpable

      COMPAT = 0
      RFC2253 = 0x1110317
      ONELINE = 0x82031F
      MULTILINE = 0x2A40006
      DEFAULT_OBJECT_TYPE = ASN1::UTF8STRING
      OBJECT_TYPE_TEMPLATE = Hash.new(DEFAULT_OBJECT_TYPE).merge(
        %w[C countryName serialNumber dnQualifier].to_h { [it, ASN1::PRINTABLESTRING] },
        %w[DC domainComponent emailAddress].to_h { [it, ASN1::IA5STRING] }
      ).freeze

      ENCODINGS = { ASN1::T61STRING => "ISO-8859-1", ASN1::BMPSTRING => "UTF-16BE",
                    ASN1::UNIVERSALSTRING => "UTF-32BE" }.freeze

      Entry = Struct.new(:oid, :value, :type) do
        def to_der = DER.sequence(DER.oid(oid), DER.element(type, value))

        def text
          encoding = ENCODINGS[type]
          encoding ? value.encode("UTF-8", encoding, invalid: :replace).b : value
        end

        # Names are compared whatever their case, their spaces and their types of string.
        def canonical = Entry.new(oid, text.split.join(" ").downcase, ASN1::UTF8STRING)
      end
      private_constant :ENCODINGS, :Entry

      class << self
        # Of "/C=US/CN=name" or "C=US, CN=name".
        def parse_openssl(text, template = OBJECT_TYPE_TEMPLATE)
          parts = text.start_with?("/") ? text[1..].split("/") : text.split(",")
          new(parts.map { it.strip.split("=", 2) }, template)
        end
        alias parse parse_openssl

        # Of "CN=name,C=US", which has the most particular part first.
        def parse_rfc2253(text, template = OBJECT_TYPE_TEMPLATE)
          entries = text.b.scan(/\G([\w.-]+)=("(?:\\.|[^"\\])*"|(?:\\.|[^,+"\\<>;])*)(?:,(?!\z)|\z)|\G(.+)/mn)
          raise NameError, "malformed RDN: #{entries.last.last}" if entries.last&.last

          new(entries.reverse.map { |key, value| [key, *unescape(value)] }, template)
        end

        private

        def unescape(value)
          return ASN1.decode([value[1..]].pack("H*")).then { [it.value, it.tag] } if value.match?(/\A#\h+\z/)

          value = value[1...-1] if value.start_with?('"')
          [value.gsub(/\\(\h\h|.)/mn) { it.size == 3 ? it[1..].hex.chr : it[1] }]
        end
      end

      # `new(der)` or `new([[key, value, type = by template], ...], template)`
      def initialize(source = [], template = OBJECT_TYPE_TEMPLATE)
        @groups = []
        if source.is_a?(Array)
          source.each { |key, value, type| add_entry(key, value, type || template&.[](key)) }
        else
          DER.raising(NameError) { decode(DER.of(source)) }
        end
      end

      def add_entry(key, value, type = nil, loc: -1, set: 0)
        value = Native.bytes(value)
        oid = OIDs.dotted(Native.bytes(key)) || raise(NameError, "invalid field name: #{key}")
        entry = Entry.new(oid, value, type || OBJECT_TYPE_TEMPLATE[key])
        @groups = with_entry(entry, loc, set)
        @der = @canonical = nil
        self
      end

      def to_a = @groups.flatten(1).map { [OIDs.short(it.oid), it.value.dup, it.type] }
      def to_der = @der&.dup || DER.sequence(*@groups.map { encode(it) })

      def to_s(format = nil)
        case format
        when nil then list(@groups, "+") { slashed(it) }.map { "/#{it}" }.join
        when COMPAT then to_s.delete_prefix("/").gsub(%r{(?<!\\)/(?=[A-Z]{1,2}=)}, ", ")
        when RFC2253 then ascii(to_utf8.b)
        when ONELINE then list(@groups, " + ") { "#{OIDs.short(it.oid)} = #{ascii(quote(it.text))}" }.join(", ")
        when MULTILINE then list(@groups, " + ") { "#{OIDs.long(it.oid).ljust(25)} = #{ascii(it.text)}" }.join("\n")
        else raise NotImplementedError, "a name in the format #{format}"
        end
      end

      def to_utf8
        groups = list(@groups.reverse.map(&:reverse), "+") { "#{OIDs.short(it.oid)}=#{escape(it.text)}" }
        groups.join(",").force_encoding("UTF-8")
      end

      def inspect = "#<#{self.class} #{to_utf8}>"

      def <=>(other)
        [canonical.bytesize, canonical] <=> [other.canonical.bytesize, other.canonical] if other.is_a?(Name)
      end
      alias cmp <=>
      def eql?(other) = self == other

      # What a certificate's file is named for in a folder of them.
      def hash = Digest.digest("SHA1", canonical).unpack1("V")
      def hash_old = Digest.digest("MD5", to_der).unpack1("V")

      protected

      def canonical
        @canonical || @groups.map { encode(it.map(&:canonical)) }.join.tap { @canonical = it unless frozen? }
      end

      private

      def decode(der)
        @groups = DER.open(der).map { |groups| groups.enter(DER::SET).map { decode_entry(it.enter) } }
        @der = der
      end

      def decode_entry(fields)
        oid = fields.oid
        type = fields.tag
        Entry.new(oid, fields.take, type)
      end

      def encode(group) = DER.element(DER::SET, *group.map(&:to_der).sort)

      # `set` is -1 or 1 to join the group before or after the place, and 0 to be one of its own.
      def with_entry(entry, place, set)
        numbered = @groups.each_with_index.flat_map { |group, number| group.map { [number, it] } }
        place = numbered.size unless place.between?(0, numbered.size)
        neighbour = { -1 => (numbered[place - 1] if place.positive?), 1 => numbered[place] }[set]
        numbered.insert(place, [neighbour&.first, entry])
        numbered.chunk_while { |one, other| one.first == other.first }.map { it.map(&:last) }
      end

      def list(groups, joint, &) = groups.map { it.map(&).join(joint) }
      def slashed(entry) = "#{OIDs.short(entry.oid)}=#{ascii(entry.value.gsub(%r{[/+]}) { "\\#{it}" }, "x")}"
      def ascii(text, mark = "") = text.gsub(/[^ -~]/n) { format("\\#{mark}%02X", it.ord) }
      def escape(text) = text.gsub(/[,+"\\<>;]|\A[ #]| \z/n) { "\\#{it}" }.gsub(/[\x00-\x1F\x7F]/n) { ascii(it) }

      def quote(text)
        escaped = text.gsub(/["\\]/n) { "\\#{it}" }
        text.match?(/[,+<>;]|\A[ #]| \z/n) ? "\"#{escaped}\"" : escaped
      end
    end
  end
end
