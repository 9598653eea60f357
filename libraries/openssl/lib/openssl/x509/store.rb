# frozen_string_literal: true

module OpenSSL
  module X509
    # The certificates that are trusted, and the settings by which a chain is checked against them.
    class Store
      Policy = Struct.new(:flags, :purpose, :time) do
        def add_flags(added)
          added = Native.integer(added)
          known = X509.constants.grep(/\AV_FLAG_/).sum { X509.const_get(it) }
          raise NotImplementedError, "the verification flags #{added & ~known}" unless known.allbits?(added)

          self.flags |= added
        end

        def aim_at(purpose)
          known = [PURPOSE_SSL_CLIENT, PURPOSE_SSL_SERVER, PURPOSE_ANY].include?(purpose)
          known ? self.purpose = purpose : raise(NotImplementedError, "the purpose #{purpose}")
        end
      end
      private_constant :Policy

      # The system's roots by subject. One that cannot be read is left out.
      def self.system_roots
        @system_roots ||= Native.system_roots.filter_map do |der|
          Certificate.new(der)
        rescue CertificateError
          nil
        end.group_by(&:subject)
      end
      private_class_method :system_roots

      attr_accessor :verify_callback
      attr_reader :error, :error_string, :chain

      def initialize
        @by_subject = {}
        @folders = []
        @policy = Policy.new(0)
      end

      def initialize_copy(_original)
        @by_subject, @folders, @policy = [@by_subject, @folders, @policy].map(&:dup)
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

      def add_cert(certificate)
        unless certificate.is_a?(Certificate)
          raise TypeError, "wrong argument type #{certificate.class} (expected #{Certificate})"
        end

        @by_subject[certificate.subject] = [*@by_subject[certificate.subject], certificate]
        self
      end

      def add_file(path)
        Certificate.load_file(path).each { add_cert(it) }
        self
      rescue SystemCallError, CertificateError => e
        raise StoreError, "X509_LOOKUP_load_file: #{e.message}"
      end

      # The files there are named for the hashes of their subjects, as `openssl rehash` does it.
      def add_path(path)
        @folders.concat(File.path(path).split(":"))
        self
      end

      # Trusts the system's roots, or else what the environment names.
      def set_default_paths
        file, folders = ENV.values_at(DEFAULT_CERT_FILE_ENV, DEFAULT_CERT_DIR_ENV)
        add_path(folders) if folders
        @default_file = file
        @has_system_roots = !(file && folders)
        nil
      end

      def verify(certificate, chain = nil, &callback)
        context = StoreContext.new(self, certificate, chain)
        context.__send__(:verify_with, callback || verify_callback).tap do
          @error = context.error
          @error_string = context.error_string
          @chain = context.chain
        end
      end

      def inspect = to_s

      private

      attr_reader :policy

      def trusted(subject)
        [*@by_subject[subject], *from_default_file[subject], *@folders.flat_map { from_folder(it, subject) },
         *(Store.__send__(:system_roots)[subject] if @has_system_roots)]
      end

      def from_default_file
        @default_file ? @from_default_file ||= Certificate.load_file(@default_file).group_by(&:subject) : {}
      rescue SystemCallError, CertificateError
        {}
      end

      def from_folder(folder, subject)
        paths = (0..).lazy.map { File.join(folder, format("%08x.%d", subject.hash, it)) }.take_while { File.file?(it) }
        paths.to_a.flat_map { Certificate.load_file(it) }.select { it.subject == subject }
      rescue SystemCallError, CertificateError
        []
      end
    end
  end
end
