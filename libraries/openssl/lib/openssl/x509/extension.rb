# frozen_string_literal: true

module OpenSSL
  module X509
    # The bits of the extension keyUsage, in order.
    KEY_USAGES = {
      "digitalSignature" => "Digital Signature", "nonRepudiation" => "Non Repudiation",
      "keyEncipherment" => "Key Encipherment", "dataEncipherment" => "Data Encipherment",
      "keyAgreement" => "Key Agreement", "keyCertSign" => "Certificate Sign", "cRLSign" => "CRL Sign",
      "encipherOnly" => "Encipher Only", "decipherOnly" => "Decipher Only"
    }.freeze

    # Reads the values of extensions, from their DER.
    module Values
      KEY_ID = 0x80
      ISSUER = 0xA1
      SERIAL = 0x82
      PERMITTED = 0xA0
      EXCLUDED = 0xA1
      # The name of a distribution point, and in it the list of its addresses.
      POINT = 0xA0

      module_function

      def hex(bytes) = bytes.unpack1("H*").upcase.scan(/../).join(":")
      def names(der) = DER.open(der).map { GeneralName.read(it) }
      def purposes(der) = DER.open(der).map { OIDs.short(it.oid) }
      def key_id(der) = DER::Reader.new(der).take(DER::OCTETS)

      def key_usages(der)
        bits = DER::Reader.new(der).bits.unpack1("B*")
        KEY_USAGES.keys.select.with_index { |_, index| bits[index] == "1" }
      end

      # Whether it is an authority, and how many more may follow it.
      def basic_constraints(der) = DER.open(der).then { [it.boolean, (it.integer unless it.done?)] }

      # The id of the issuer's key, its own issuer's names, and its serial number.
      def authority(der)
        fields = DER.open(der)
        [fields.maybe(KEY_ID), fields.maybe(ISSUER)&.then { names(DER.sequence(it)) }, fields.maybe(SERIAL)]
      end

      # The permitted names and the excluded ones.
      def name_constraints(der)
        fields = DER.open(der)
        lists = [PERMITTED, EXCLUDED].map do |tag|
          DER::Reader.new(fields.maybe(tag) || "").map { GeneralName.read(it.enter) }
        end
        lists.tap { fields.finish }
      end

      # Pairs of a method and its place.
      def access(der) = DER.open(der).map(&:enter).map { [it.oid, GeneralName.read(it)] }

      def distribution_points(der)
        points = DER.open(der).map(&:enter).filter_map { it.maybe(POINT) }
        points.filter_map { DER::Reader.new(it).maybe(POINT) }.map { names(DER.sequence(it)) }
      end

      # As `openssl x509 -text` shows it, if it is known here.
      def describe(name, der)
        case name
        when "basicConstraints" then describe_basic_constraints(*basic_constraints(der))
        when "keyUsage" then KEY_USAGES.values_at(*key_usages(der)).join(", ")
        when "extendedKeyUsage" then purposes(der).map { OIDs.long(it) }.join(", ")
        when "subjectKeyIdentifier" then hex(key_id(der))
        when "authorityKeyIdentifier" then describe_authority(*authority(der))
        when "subjectAltName", "issuerAltName" then names(der).join(", ")
        when "nsComment" then DER::Reader.new(der).take(ASN1::IA5STRING)
        when "authorityInfoAccess" then access(der).map { |method, place| "#{OIDs.long(method)} - #{place}" }.join("\n")
        when "crlDistributionPoints" then distribution_points(der).map { "#{section("Full Name", it)}\n" }.join("\n")
        when "certificatePolicies" then DER.open(der).map { "Policy: #{OIDs.long(it.enter.oid)}" }.join("\n")
        when "nameConstraints" then describe_name_constraints(*name_constraints(der))
        end
      end

      def section(title, names) = (["#{title}:", *names].join("\n  ") unless names.empty?)

      def describe_basic_constraints(is_authority, length)
        "CA:#{is_authority ? "TRUE" : "FALSE"}#{", pathlen:#{length}" if length}"
      end

      def describe_name_constraints(permitted, excluded)
        [section("Permitted", permitted), section("Excluded", excluded)].compact.join("\n")
      end

      def describe_authority(id, issuer, serial)
        key = "#{"keyid:" if issuer || serial}#{hex(id)}" if id
        [key, *issuer, serial && "serial:#{hex(serial.sub(/\A\0(?=.)/mn, ""))}"].compact.join("\n")
      end
    end
    private_constant :KEY_USAGES, :Values

    class Extension
      include Dumpable

      # `new(der)` or `new(oid, value_der, critical = false)`
      def initialize(source, value = nil, critical = false)
        source, critical, value = DER.raising(ExtensionError) { decode(DER.open(DER.of(source))) } if value.nil?
        self.oid = source
        self.value = value
        self.critical = critical
      end

      def oid = OIDs.short(@oid)
      def critical? = @critical
      def value_der = @value.dup

      def oid=(name)
        @oid = OIDs.dotted(name) || raise(ExtensionError, "unknown object name: #{name}")
      end

      def value=(der)
        @value = DER.of(der)
      end

      def critical=(critical)
        @critical = critical ? true : false
      end

      def value
        Values.describe(oid, @value) || printable
      rescue ASN1::ASN1Error, NameError
        printable
      end

      def to_der = DER.sequence(DER.oid(@oid), (DER.boolean(true) if critical?), DER.octets(@value))
      def to_a = [oid, value, critical?]
      def to_h = %w[oid value critical].zip(to_a).to_h
      def to_s = "#{oid} = #{"critical, " if critical?}#{value.gsub("\n", ", ")}"
      def ==(other) = other.is_a?(Extension) && to_der == other.to_der

      private

      def decode(fields) = [fields.oid, fields.boolean, fields.take(DER::OCTETS)]
      def printable = @value.tr("^ -~\r\n", ".")
    end
  end
end
