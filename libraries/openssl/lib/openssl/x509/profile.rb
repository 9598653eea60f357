# frozen_string_literal: true

module OpenSSL
  module X509
    # What a certificate's extensions allow it. If one cannot be read, it is not valid and allows nothing.
    class Profile
      # These may be critical, since they are obeyed or ask for nothing.
      UNDERSTOOD = %w[basicConstraints keyUsage extendedKeyUsage subjectAltName nameConstraints certificatePolicies
                      crlDistributionPoints].freeze
      # The extended usage that a purpose needs, and the usages of which its key needs one.
      PURPOSES = {
        PURPOSE_SSL_CLIENT => ["clientAuth", %w[digitalSignature keyAgreement]],
        PURPOSE_SSL_SERVER => ["serverAuth", %w[digitalSignature keyEncipherment keyAgreement]]
      }.freeze

      def self.of(certificate) = certificate.__send__(:profile)

      attr_reader :path_length, :key_id

      def initialize(certificate)
        @certificate = certificate
        @extensions = certificate.extensions.to_h { [it.oid, it] }
        @is_authority, @path_length = read("basicConstraints", :basic_constraints)
        @key_usages = read("keyUsage", :key_usages)
        @purposes = read("extendedKeyUsage", :purposes)
        @names = read("subjectAltName", :names)
        @permitted, @excluded = read("nameConstraints", :name_constraints)
        @key_id = read("subjectKeyIdentifier", :key_id)
        @issuer_key_id, = read("authorityKeyIdentifier", :authority)
        @is_valid = @extensions.size == certificate.extensions.size && !@path_length&.negative?
      rescue ASN1::ASN1Error
        @is_valid = false
      end

      def valid? = @is_valid
      def understood? = @extensions.all? { |name, extension| !extension.critical? || UNDERSTOOD.include?(name) }
      def self_issued? = @certificate.subject == @certificate.issuer
      def self_signed? = issued_by?(@certificate)

      # By the names and the ids of the keys, and not yet by the signature.
      def issued_by?(issuer)
        ids = [@issuer_key_id, Profile.of(issuer).key_id].compact
        @certificate.issuer == issuer.subject && ids.uniq.size < 2
      end

      # A root from before basicConstraints is an authority without saying so.
      def authority?(is_root)
        return false unless valid? && (@key_usages.nil? || @key_usages.include?("keyCertSign"))
        return @is_authority unless @is_authority.nil?

        is_root && (!@key_usages.nil? || (@certificate.version.zero? && self_signed?))
      end

      def serves?(purpose, is_leaf)
        extended, usages = PURPOSES.fetch(purpose) { return true }
        return false unless @purposes.nil? || @purposes.include?(extended)

        !is_leaf || @key_usages.nil? || @key_usages.intersect?(usages)
      end

      def host_patterns = hosts.select { it.tag == GeneralName::DNS }.map(&:value)

      # An address in the place of a host counts only as a common name.
      def addresses
        listed = hosts.select { it.tag == GeneralName::IP }.map(&:value)
        listed + common_hosts.filter_map { Native.ip_address(it.value) }
      end

      # The error, if this authority may not vouch for the names of `other`.
      def constraint_error(other, is_leaf)
        return unless @permitted

        other.names(is_leaf).each do |name|
          permits, excludes = [@permitted, @excluded].map do |constraints|
            constraints.select { it.tag == name.tag }.map { it.covers?(name) }
          end
          return V_ERR_UNSUPPORTED_CONSTRAINT_TYPE if permits.include?(nil) || excludes.include?(nil)
          return V_ERR_PERMITTED_VIOLATION unless permits.empty? || permits.any?
          return V_ERR_EXCLUDED_VIOLATION if excludes.any?
        end
        nil
      rescue NameError
        V_ERR_INVALID_EXTENSION
      end

      protected

      def names(is_leaf)
        subject = @certificate.subject
        [*@names, *(leaf_hosts if is_leaf), *subject_names("emailAddress", GeneralName::EMAIL),
         *(GeneralName.new(GeneralName::DIRECTORY, subject.to_der) unless subject.to_a.empty?)]
      end

      private

      def read(name, reader) = @extensions[name]&.then { Values.public_send(reader, it.value_der) }

      def subject_names(key, tag)
        @certificate.subject.to_a.filter_map { |field, value| GeneralName.new(tag, value) if field == key }
      end

      # The hosts and addresses that it is for. Its common names count only if it lists neither.
      def hosts
        return [] unless valid?

        listed = @names.to_a.select { [GeneralName::DNS, GeneralName::IP].include?(it.tag) }
        listed.empty? ? subject_names("CN", GeneralName::DNS) : listed
      end

      def common_hosts = hosts - @names.to_a

      # Where no host is listed, a common name is constrained if it could be taken for a host or an address.
      def leaf_hosts
        return if @names&.any? { it.tag == GeneralName::DNS }

        subject_names("CN", GeneralName::DNS).filter_map do |name|
          address = Native.ip_address(name.value)
          address ? GeneralName.new(GeneralName::IP, address) : (name if name.value.match?(/\A\S+\.\S*\z/n))
        end
      end
    end
    private_constant :Profile
  end
end
