# frozen_string_literal: true

module OpenSSL
  module X509
    class Certificate
      include Signed
      include Dumpable

      LABEL = /\A(?:X509 )?CERTIFICATE\z/
      VERSION_TAG = 0xA0
      UNIQUE_ID_TAGS = [0x81, 0x82].freeze
      EXTENSIONS_TAG = 0xA3
      private_constant :LABEL, :VERSION_TAG, :UNIQUE_ID_TAGS, :EXTENSIONS_TAG

      def self.load(source)
        certificates = DER.raising(CertificateError) { PEM.contents(source, LABEL) }.map { new(it) }
        certificates.empty? ? raise(CertificateError, "No certificates found in file") : certificates
      end

      def self.load_file(path) = load(File.binread(path))

      def initialize(source = (is_blank = true))
        @version = @serial = 0
        @subject = @issuer = Name.new
        @extensions = []
        DER.raising(CertificateError) { decode(decode_signed(source, LABEL)) } unless is_blank
      rescue NameError, ExtensionError => e
        raise CertificateError, e.message
      end

      def serial = BN.new(@serial)
      def issuer = @issuer.dup
      def not_before = @not_before.dup
      def not_after = @not_after.dup
      def extensions = @extensions.map(&:dup)

      def serial=(number)
        change { @serial = (BN.new(0) + number).to_i }
      end

      def issuer=(name)
        change { @issuer = typed(name, Name).dup }
      end

      def not_before=(time)
        change { @not_before = Time.at(Integer(time)).utc }
      end

      def not_after=(time)
        change { @not_after = Time.at(Integer(time)).utc }
      end

      def extensions=(extensions)
        change { @extensions = typed(extensions, Array).map { typed(it, Extension).dup } }
      end

      def add_extension(extension) = extension.tap { self.extensions = [*@extensions, extension] }

      def subject_key_identifier = value_of("subjectKeyIdentifier") { Values.key_id(it) }
      def authority_key_identifier = value_of("authorityKeyIdentifier") { Values.authority(it).first }
      def crl_uris = value_of("crlDistributionPoints") { uris(Values.distribution_points(it).flatten) }
      def ca_issuer_uris = access_uris("caIssuers")
      def ocsp_uris = access_uris("OCSP")

      def check_private_key(key)
        raise ArgumentError, "private key is needed" unless typed(key, PKey::PKey).private?

        key.public_to_der == public_key.public_to_der
      end

      def tbs_bytes = body.dup
      def to_pem = PEM.write("CERTIFICATE", to_der)
      alias to_s to_pem

      def inspect
        fields = %i[subject issuer serial not_before not_after].map { "#{it}=#{public_send(it).inspect}" }
        "#<#{self.class}: #{fields.join(", ")}>"
      end

      def to_text
        algorithm = "Signature Algorithm: #{signature_algorithm}"
        first, last = [@not_before, @not_after].map { it&.strftime("%b %e %T %Y GMT") }
        data = [
          "Version: #{version + 1} (0x#{version})", *serial_lines, algorithm,
          "Issuer: #{@issuer.to_s(Name::COMPAT)}",
          "Validity", *indent(["Not Before: #{first}", "Not After : #{last}"]),
          "Subject: #{@subject.to_s(Name::COMPAT)}",
          "Subject Public Key Info:", *indent(key_lines), *extension_lines
        ]
        lines = ["Data:", *indent(data), algorithm, "Signature Value:", *hex_lines(@signature.to_s[1..] || "", 18)]
        ["Certificate:", *indent(lines), ""].map(&:b).join("\n")
      end

      private

      def error_class = CertificateError
      def profile = @profile || Profile.new(self).tap { @profile = it unless frozen? }

      def decode(fields)
        @version = fields.maybe(VERSION_TAG)&.then { DER::Reader.new(it).integer } || 0
        @serial = fields.integer
        DER.malformed("the two signature algorithms differ") unless fields.raw == @algorithm
        @issuer = Name.new(fields.raw)
        @not_before, @not_after = fields.enter.then { [it.time, it.time] }
        @subject = Name.new(fields.raw)
        @key_info = fields.raw(DER::SEQUENCE)
        UNIQUE_ID_TAGS.each { fields.maybe(it) }
        @extensions = fields.enter(EXTENSIONS_TAG).enter.map { Extension.new(it.raw) } unless fields.done?
        fields.finish
      end

      def encode_body
        raise CertificateError, "the public key or a date is missing" unless @key_info && @not_before && @not_after

        DER.sequence(
          (DER.element(VERSION_TAG, DER.integer(version)) unless version.zero?),
          DER.integer(@serial), @algorithm, @issuer.to_der,
          DER.sequence(DER.time(@not_before), DER.time(@not_after)), @subject.to_der, @key_info,
          (DER.element(EXTENSIONS_TAG, DER.sequence(*@extensions.map(&:to_der))) unless @extensions.empty?)
        )
      end

      def value_of(name, &) = @extensions.find { it.oid == name }&.value_der&.then(&)
      def uris(names) = names.select { it.tag == GeneralName::URI }.map(&:value).then { it unless it.empty? }

      def access_uris(method)
        value_of("authorityInfoAccess") do |der|
          uris(Values.access(der).filter_map { |oid, place| place if OIDs.short(oid) == method })
        end
      end

      def indent(lines) = lines.map { it.empty? ? it : "    #{it}" }
      def hex_lines(bytes, width) = indent(Values.hex(bytes).downcase.scan(/.{1,#{width * 3}}/))

      def serial_lines
        return ["Serial Number: #{@serial} (0x#{@serial.to_s(16)})"] if @serial.between?(0, (2**63) - 1)

        ["Serial Number:", *hex_lines(serial.to_s(2), 64)]
      end

      def key_lines
        ["Public Key Algorithm: #{public_key.oid}", *indent(key_details(public_key))]
      rescue CertificateError
        ["Unable to load Public Key"]
      end

      def key_details(key)
        case key
        when PKey::RSA
          ["Public-Key: (#{key.n.num_bits} bit)", "Modulus:", *hex_lines(DER.integer_content(key.n.to_i), 15),
           "Exponent: #{key.e} (0x#{key.e.to_i.to_s(16)})"]
        when PKey::EC
          ["Public-Key: (#{key.group.degree} bit)", "pub:", *hex_lines(key.public_key.to_bn.to_s(2), 15),
           "ASN1 OID: #{key.group.curve_name}", "NIST CURVE: P-#{key.group.degree}"]
        else ["ED25519 Public-Key:", "pub:", *hex_lines(key.raw_public_key, 15)]
        end
      end

      def extension_lines
        lines = @extensions.flat_map do |extension|
          title = "#{OIDs.long(extension.oid)}: #{"critical" if extension.critical?}"
          [title, *indent(extension.value.split("\n", -1))]
        end
        lines.empty? ? [] : ["X509v3 extensions:", *indent(lines)]
      end
    end
  end
end
