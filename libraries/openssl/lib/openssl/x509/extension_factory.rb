# frozen_string_literal: true

module OpenSSL
  module X509
    # Makes extensions from the text that OpenSSL's configuration has for them.
    class ExtensionFactory
      STRING_TYPES = { "UTF8" => ASN1::UTF8STRING, "PRINTABLE" => ASN1::PRINTABLESTRING,
                       "IA5" => ASN1::IA5STRING }.freeze
      private_constant :STRING_TYPES

      attr_accessor :issuer_certificate, :subject_certificate, :subject_request

      def initialize(issuer_certificate = nil, subject_certificate = nil, subject_request = nil)
        @issuer_certificate = issuer_certificate
        @subject_certificate = subject_certificate
        @subject_request = subject_request
      end

      def create_ext(oid, text, critical = false)
        value = text.sub(/\Acritical,\s*/, "")
        Extension.new(oid, encode(OIDs.short(oid), value), critical || value != text)
      rescue ASN1::ASN1Error => e
        raise ExtensionError, "#{oid} = #{text}: #{e.message}"
      end

      def create_extension(first, *rest)
        return create_ext(first, *rest) unless rest.empty?

        case first
        when Array then create_ext_from_array(first)
        when Hash then create_ext_from_hash(first)
        else create_ext_from_string(first)
        end
      end

      def create_ext_from_array(array) = create_ext(*array)
      def create_ext_from_hash(hash) = create_ext(*hash.values_at("oid", "value", "critical"))
      def create_ext_from_string(text) = create_ext(*text.split("=", 2).map(&:strip))

      private

      def encode(name, text)
        return unhex(text.delete_prefix("DER:")) if text.start_with?("DER:")
        return typed_string(*text.split(":", 3).drop(1)) if text.start_with?("ASN1:")

        items = text.split(",").map(&:strip)
        case name
        when "basicConstraints" then basic_constraints(items)
        when "keyUsage" then key_usage(items)
        when "extendedKeyUsage" then DER.sequence(*items.map { DER.oid(it) })
        when "subjectKeyIdentifier" then DER.octets(text == "hash" ? subject_key_id : unhex(text))
        when "authorityKeyIdentifier" then authority(items)
        when "subjectAltName", "issuerAltName" then DER.sequence(*items.map { general_name(it) })
        when "nsComment" then DER.element(ASN1::IA5STRING, text)
        when "authorityInfoAccess" then DER.sequence(*items.map { access(*it.split(";", 2)) })
        when "crlDistributionPoints" then DER.sequence(*items.map { distribution_point(it) })
        when "certificatePolicies" then DER.sequence(*items.map { DER.sequence(DER.oid(it)) })
        when "nameConstraints" then name_constraints(items)
        else DER.malformed("unknown extension; give its value as DER:")
        end
      end

      def general_name(text) = GeneralName.parse(text).to_der
      def access(method, place = "") = DER.sequence(DER.oid(method), general_name(place))
      def subject_key_id = key_id(subject_request || subject_certificate)

      def distribution_point(text)
        DER.sequence(DER.element(Values::POINT, DER.element(Values::POINT, general_name(text))))
      end

      def unhex(text)
        text.match?(/\A(?:\h\h:?)+\z/) ? [text.delete(":")].pack("H*") : DER.malformed("illegal hex digit")
      end

      def typed_string(type = "", text = "")
        DER.element(STRING_TYPES[type.upcase.delete_suffix("STRING")] || DER.malformed("unsupported type"), text)
      end

      def key_id(holder)
        DER.malformed("no public key") unless holder
        Digest.digest("SHA1", DER.open(holder.public_key.public_to_der).tap(&:take).bits)
      end

      def basic_constraints(items)
        is_authority = length = nil
        items.each do |item|
          case item.delete(" ")
          when /\ACA:(?:true|yes|y)\z/i then is_authority = true
          when /\ACA:(?:false|no|n)\z/i then is_authority = false
          when /\Apathlen:\d+\z/ then length = item[/\d+/].to_i
          else DER.malformed("invalid name")
          end
        end
        DER.sequence((DER.boolean(true) if is_authority), length && DER.integer(length))
      end

      def key_usage(items)
        places = items.map { |item| KEY_USAGES.find_index { it.include?(item) } || DER.malformed("unknown usage") }
        bits = Array.new(places.max.to_i + 1) { places.include?(it) ? 1 : 0 }.join
        DER.element(DER::BITS, [-bits.size % 8, bits].pack("CB*"))
      end

      def authority(items)
        issuer = issuer_certificate || DER.malformed("no issuer certificate")
        is_own = issuer.equal?(subject_certificate)
        id = issuer.subject_key_identifier || (key_id(issuer) if is_own)
        id = nil unless items.include?("keyid:always") || (items.include?("keyid") && !is_own)
        DER.malformed("unable to get issuer keyid") if id.nil? && items.include?("keyid:always")

        parts = [id && DER.element(Values::KEY_ID, id)]
        if items.include?("issuer:always") || (items.include?("issuer") && id.nil? && !is_own)
          parts << DER.element(Values::ISSUER, DER.element(GeneralName::DIRECTORY, issuer.issuer.to_der))
          parts << DER.element(Values::SERIAL, DER.integer_content(issuer.serial.to_i))
        end
        DER.sequence(*parts)
      end

      def name_constraints(items)
        tags = { "permitted" => Values::PERMITTED, "excluded" => Values::EXCLUDED }
        lists = items.map { it.partition(";") }.group_by { tags[it.first] || DER.malformed("invalid syntax") }
        subtrees = lists.transform_values { |list| list.map { DER.sequence(general_name(it.last)) } }
        DER.sequence(*subtrees.sort.map { |tag, list| DER.element(tag, *list) })
      end
    end
  end
end
