# frozen_string_literal: true

module OpenSSL
  module X509
    # One check of one certificate: it finds a chain to a trusted root, and goes through the rules of RFC 5280.
    #
    # Each fault is put to the callback, and ends the check unless that lets it pass.
    class StoreContext
      MOST_INTERMEDIATES = 100
      # The least size of an RSA key at each of OpenSSL's security levels.
      RSA_BITS = [0, 1024, 2048, 3072, 7680, 15_360].freeze
      private_constant :MOST_INTERMEDIATES, :RSA_BITS

      attr_accessor :error
      attr_reader :error_depth, :current_cert

      def initialize(store, certificate = nil, untrusted = nil)
        @store = store
        @certificate = certificate
        @untrusted = untrusted.to_a
        @policy = store.__send__(:policy).dup
        @error = V_OK
        @error_depth = 0
        @most_intermediates = MOST_INTERMEDIATES
        @security_level = 0
      end

      def flags=(flags)
        @policy.add_flags(flags)
      end

      def purpose=(purpose)
        @policy.aim_at(purpose)
      end

      def time=(time)
        @policy.time = Time.at(Integer(time))
      end

      def chain = @chain&.dup
      def error_string = ERRORS.fetch(error, "unknown certificate verification error").dup
      def verify = verify_with(@store.verify_callback)

      private

      def verify_for_tls(purpose, depth, security_level, &callback)
        @policy.purpose ||= purpose
        @most_intermediates = depth if depth && depth >= 0
        @security_level = security_level
        verify_with(callback)
      end

      def verify_with(callback)
        raise CertificateError, "no cert set for us to verify" unless @certificate.is_a?(Certificate)

        @callback = callback
        @error = V_OK
        catch do |refusal|
          @refusal = refusal
          build_chain
          @chain.each_index { check_extensions(it) }
          @chain.each_index { check_strength(it) } if @security_level.positive?
          fault(V_ERR_UNABLE_TO_GET_CRL, 0) if flag?(V_FLAG_CRL_CHECK)
          @chain.each_index { check_names(it) }
          top.downto(0) { check_link(it) }
          true
        end
      end

      def flag?(flag) = @policy.flags.anybits?(flag)
      def top = @chain.size - 1
      def profile(depth) = Profile.of(@chain[depth])
      def trusted(subject) = @store.__send__(:trusted, subject)

      def fault(error, depth)
        @error = error
        report(false, depth)
      end

      def report(is_sound, depth)
        @error_depth = depth
        @current_cert = @chain[depth]
        return if @callback ? ask(is_sound) : is_sound

        @error = V_ERR_CERT_REJECTED if @error == V_OK
        throw @refusal, false
      end

      def ask(is_sound)
        (@callback.call(is_sound, self) == true).tap { @error = V_OK if it }
      rescue StandardError
        warn "exception in verify_callback is ignored", uplevel: 0
        false
      end

      def build_chain
        @chain = [@certificate]
        has_trusted = false
        loop do
          is_trusted = trusted(@chain.last.subject).include?(@chain.last)
          has_trusted ||= is_trusted && top.positive?
          return if is_trusted && (profile(top).self_signed? || flag?(V_FLAG_PARTIAL_CHAIN))
          return fault(own_signature_error, top) if dead_end?
          return fault(V_ERR_CERT_CHAIN_TOO_LONG, top) if top > @most_intermediates

          issuer = issuer_among(trusted(@chain.last.issuer)) || (issuer_among(@untrusted) unless has_trusted)
          return fault(missing_issuer_error(has_trusted), top) unless issuer

          @chain << issuer
        end
      end

      def own_signature_error = top.zero? ? V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT : V_ERR_SELF_SIGNED_CERT_IN_CHAIN

      def missing_issuer_error(has_trusted)
        has_trusted ? V_ERR_UNABLE_TO_GET_ISSUER_CERT : V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY
      end

      # A certificate may have its issuer's name and another key, so the signature decides.
      def dead_end? = profile(top).self_signed? && signed_by?(@chain.last, @chain.last)

      # Of several with the right name, one that is in date and whose key fits comes first.
      def issuer_among(certificates)
        fitting = certificates.select { profile(top).issued_by?(it) && !@chain.include?(it) }
        return fitting.first if fitting.size < 2

        fitting.partition { date_error(it).nil? }.flatten.find { signed_by?(@chain.last, it) } || fitting.first
      end

      def signed_by?(certificate, issuer)
        certificate.verify(issuer.public_key)
      rescue CertificateError
        false
      end

      def date_error(certificate)
        now = (@policy.time || Time.now).to_i
        return if flag?(V_FLAG_NO_CHECK_TIME) && !@policy.time
        return V_ERR_CERT_NOT_YET_VALID if certificate.not_before.nil? || now < certificate.not_before.to_i

        V_ERR_CERT_HAS_EXPIRED if now >= certificate.not_after.to_i
      end

      def check_extensions(depth)
        own = profile(depth)
        fault(V_ERR_INVALID_EXTENSION, depth) unless own.valid?
        fault(V_ERR_UNHANDLED_CRITICAL_EXTENSION, depth) unless own.understood? || flag?(V_FLAG_IGNORE_CRITICAL)
        fault(V_ERR_INVALID_CA, depth) unless depth.zero? || own.authority?(depth == top)
        fault(V_ERR_INVALID_PURPOSE, depth) unless own.serves?(@policy.purpose, depth.zero?)
        fault(V_ERR_PATH_LENGTH_EXCEEDED, depth) if own.path_length&.<((1...depth).count { !profile(it).self_issued? })
      end

      def check_strength(depth)
        fault(depth.zero? ? V_ERR_EE_KEY_TOO_SMALL : V_ERR_CA_KEY_TOO_SMALL, depth) if weak_key?(@chain[depth])
        fault(V_ERR_CA_MD_TOO_WEAK, depth) if depth < top && weak_hash?(@chain[depth])
      end

      def weak_key?(certificate)
        key = certificate.public_key
        key.is_a?(PKey::RSA) && key.n.num_bits < RSA_BITS.fetch(@security_level, RSA_BITS.last)
      rescue CertificateError
        true
      end

      def weak_hash?(certificate)
        %w[MD5 SHA1].include?(certificate.__send__(:scheme)[1])
      rescue ASN1::ASN1Error
        true
      end

      def check_names(depth)
        return if depth.positive? && profile(depth).self_issued?

        (depth + 1..top).each do |above|
          error = profile(above).constraint_error(profile(depth), depth.zero?)
          fault(error, depth) if error
        end
      end

      # A root is trusted for being in the store, so its own signature tells nothing.
      def check_link(depth)
        certificate = @chain[depth]
        issuer = @chain[depth + 1] || (certificate if flag?(V_FLAG_CHECK_SS_SIGNATURE) && profile(depth).self_signed?)
        is_alone = top.zero? && !profile(0).self_signed? && !flag?(V_FLAG_PARTIAL_CHAIN)
        fault(V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, 0) if is_alone
        fault(V_ERR_CERT_SIGNATURE_FAILURE, depth) if issuer && !signed_by?(certificate, issuer)
        date_error(certificate)&.then { fault(it, depth) }
        report(true, depth)
      end
    end
  end
end
