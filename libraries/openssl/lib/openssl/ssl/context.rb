# frozen_string_literal: true

module OpenSSL
  module SSL
    # The settings that connections share. They are frozen when the first one is made.
    class SSLContext
      DEFAULT_PARAMS = { verify_mode: VERIFY_PEER, verify_hostname: true,
                         options: (OP_ALL & ~OP_DONT_INSERT_EMPTY_FRAGMENTS) | OP_NO_COMPRESSION }
      DEFAULT_CERT_STORE = X509::Store.new.tap(&:set_default_paths)

      SESSION_CACHE_OFF = 0
      SESSION_CACHE_CLIENT = 1
      SESSION_CACHE_SERVER = 2
      SESSION_CACHE_BOTH = 3
      SESSION_CACHE_NO_AUTO_CLEAR = 0x80
      SESSION_CACHE_NO_INTERNAL_LOOKUP = 0x100
      SESSION_CACHE_NO_INTERNAL_STORE = 0x200
      SESSION_CACHE_NO_INTERNAL = 0x300

      VERSIONS = { "SSL2" => SSL2_VERSION, "SSL3" => SSL3_VERSION, "TLS1" => TLS1_VERSION, "TLS1_1" => TLS1_1_VERSION,
                   "TLS1_2" => TLS1_2_VERSION, "TLS1_3" => TLS1_3_VERSION }.freeze
      METHODS = %i[SSLv23 SSLv2 SSLv3 TLSv1 TLSv1_1 TLSv1_2].flat_map { [it, :"#{it}_client", :"#{it}_server"] }.freeze
      private_constant :VERSIONS

      attr_accessor :cert, :key, :extra_chain_cert, :client_ca, :ca_file, :ca_path, :cert_store, :verify_mode,
                    :verify_depth, :verify_callback, :verify_hostname, :security_level, :servername_cb,
                    :alpn_protocols, :alpn_select_cb
      attr_reader :options

      # There are no sessions, no renegotiation and no plain Diffie-Hellman, so these never come to use.
      attr_accessor :timeout, :session_id_context, :session_cache_mode, :session_cache_size, :session_new_cb,
                    :session_get_cb, :session_remove_cb, :renegotiation_cb, :tmp_dh_callback
      alias ssl_timeout timeout
      alias ssl_timeout= timeout=

      def initialize(version = nil)
        @verify_mode = VERIFY_NONE
        @verify_hostname = false
        @security_level = 2
        @options = OP_NO_COMPRESSION
        @session_cache_mode = SESSION_CACHE_SERVER
        @tls12_suites = Suites::TLS12
        @tls13_suites = Suites::TLS13
        @identities = []
        self.ssl_version = version if version
      end

      # Sets what a client should have, which is to verify the chain and the name, and then `params`.
      def set_params(params = {})
        params = DEFAULT_PARAMS.merge(params)
        self.options |= params.delete(:options)
        params.each { |name, value| public_send("#{name}=", value) }
        self.cert_store = DEFAULT_CERT_STORE unless verify_mode == VERIFY_NONE || ca_file || ca_path || cert_store
        params
      end

      def options=(options)
        @options = Native.integer(options || OP_ALL)
      end

      def min_version=(version)
        @min_version = version_number(version)
      end

      def max_version=(version)
        @max_version = version_number(version)
      end

      def ssl_version=(method)
        name = method.to_s.sub(/_(client|server)\z/, "")
        unless name == "TLS" || METHODS.include?(name.to_sym)
          raise ArgumentError, "unrecognized SSL version #{method.inspect}"
        end

        self.min_version = self.max_version = (name.delete("v") unless %w[SSLv23 TLS].include?(name))
      end

      def ciphers = (@tls13_suites + @tls12_suites).map(&:to_a)

      def ciphers=(list)
        return if list.nil?

        words = Suites.words(list)
        @tls12_suites = some(Suites.choose(words), "SSL_CTX_set_cipher_list")
        words.join(":")[/@SECLEVEL=(\d)/, 1]&.then { self.security_level = it.to_i }
      end

      def ciphersuites=(list)
        return if list.nil?

        named = Suites.words(list).filter_map { |word| Suites::TLS13.find { it.name == word } }
        @tls13_suites = list.empty? ? [] : some(named, "SSL_CTX_set_ciphersuites")
      end

      def add_certificate(certificate, key, chain = nil)
        raise ArgumentError, "public key mismatch" unless certificate.check_private_key(key)

        @identities += [identity(certificate, key, chain)]
        self
      end

      def setup
        return if frozen?

        @store = trusted_store
        @settings = Native::Settings.from(suites.map(&:number), @identities + own_identity,
                                          Array(client_ca).map { it.subject.to_der },
                                          options.anybits?(OP_CIPHER_SERVER_PREFERENCE))
        Kernel.instance_method(:freeze).bind_call(self)
        true
      end

      def freeze = tap(&:setup)
      def inspect = to_s

      private

      attr_reader :store, :settings

      def some(suites, call) = suites.empty? ? raise(SSLError, "#{call}: no cipher match") : suites
      def identity(certificate, key, chain) = [certificate.to_der, *chain&.map(&:to_der), key.private_to_der]

      def version_number(version)
        return version&.nonzero? if version.nil? || version.is_a?(Integer)

        VERSIONS.fetch(version.to_s) { raise ArgumentError, "unrecognized version #{version.to_s.inspect}" }
      end

      def suites
        allowed = []
        allowed += @tls13_suites if options.nobits?(OP_NO_TLSv1_3)
        allowed += @tls12_suites if options.nobits?(OP_NO_TLSv1_2)
        allowed.select { (@min_version..@max_version).cover?(it.version) }
      end

      def own_identity
        return [] unless cert && key
        raise SSLError, "SSL_CTX_use_PrivateKey: key values mismatch" unless cert.check_private_key(key)

        [identity(cert, key, extra_chain_cert || known_issuers)]
      end

      # Without a chain that is given, the peer gets as much of one as the store has.
      def known_issuers = X509::StoreContext.new(@store, cert).tap { it.__send__(:verify_with, nil) }.chain.drop(1)

      def trusted_store
        return cert_store if cert_store && !ca_file && !ca_path

        store = cert_store&.dup || X509::Store.new
        store.add_file(ca_file) if ca_file
        store.add_path(ca_path) if ca_path
        store
      rescue X509::StoreError => e
        raise SSLError, "SSL_CTX_load_verify_file: #{e.message}"
      end
    end
  end
end
