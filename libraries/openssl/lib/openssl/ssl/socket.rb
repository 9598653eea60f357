# frozen_string_literal: true

module OpenSSL
  module SSL
    # Passes on to `to_io` what is asked of a socket's address and options.
    module SocketForwarder
      %i[addr peeraddr local_address remote_address fileno getsockopt setsockopt fcntl closed? close_on_exec?
         close_on_exec= do_not_reverse_lookup= timeout timeout= wait wait_readable wait_writable].each do |name|
        define_method(name) { |*arguments| to_io.public_send(name, *arguments) }
      end
    end

    # One side of a TLS connection. It waits only in its IO's `wait_readable` and `wait_writable`.
    class SSLSocket
      include Buffering
      include SocketForwarder

      def self.open(host, port, local_host = nil, local_port = nil, context: nil)
        require "socket"
        new(TCPSocket.open(host, port, local_host, local_port), context || SSLContext.new)
      end

      attr_reader :io, :context, :hostname, :verify_result
      attr_accessor :sync_close

      def initialize(io, context = SSLContext.new, sync_close: false)
        raise TypeError, "wrong argument type #{io.class} (expected File)" unless io.respond_to?(:read_nonblock)

        @io = io
        @context = context.tap(&:setup)
        @sync_close = sync_close
        @verify_result = X509::V_OK
        super()
      end

      def to_io = io.respond_to?(:to_io) ? io.to_io : io
      def inspect = to_s

      def hostname=(name)
        raise ArgumentError, "string contains null byte" if name&.include?("\0")

        @hostname = name
      end

      def connect = blocking { shake_hands(:connect) }
      def accept = blocking { shake_hands(:accept) }
      def connect_nonblock(exception: true) = nonblocking(shake_hands(:connect), exception)
      def accept_nonblock(exception: true) = nonblocking(shake_hands(:accept), exception)

      def post_connection_check(hostname)
        raise SSLError, "Peer verification enabled, but no certificate received." unless peer_cert
        return true if SSL.verify_certificate_identity(peer_cert, hostname)

        raise SSLError, "hostname \"#{hostname}\" does not match the server certificate"
      end

      def cert = context.cert
      def peer_cert = @peer_chain&.first

      # On a server, it leaves out the client's own.
      def peer_cert_chain = @peer_chain&.drop(@role == :accept ? 1 : 0)
      def cipher = suite&.to_a
      def ssl_version = suite&.protocol || "TLSv1.3"
      def alpn_protocol = @channel&.tls&.protocol
      def pending = @channel&.pending || 0
      def session = nil
      def session_reused? = false
      def export_keying_material(label, length, context = nil) = channel.tls.export(label, length, *context)

      def sysread(length, buffer = nil) = fill(buffer, blocking { read_some(length) }) || end_of_file

      def syswrite(data)
        data = Native.bytes(data)
        labelled("SSL_write") { channel.queue(data).tap { blocking { channel.flush } } }
      end

      def sysclose
        stop
      ensure
        io.close if sync_close
      end

      # TLS cannot close only the side that reads.
      def close_read = nil

      def close_write
        flush
        stop
      end

      private

      def suite = @channel && Suites.numbered(@channel.tls.suite)
      def channel = @is_started ? @channel : raise(SSLError, "SSL session is not started yet")

      def stop
        @channel&.shut_down
        nil
      end

      def sysread_nonblock(length, buffer = nil, exception: true)
        result = nonblocking(read_some(length), exception)
        result.is_a?(Symbol) ? result : fill(buffer, result) || (end_of_file if exception)
      end

      def syswrite_nonblock(data, exception: true)
        nonblocking(labelled("SSL_write") { channel.write(Native.bytes(data)) }, exception)
      end

      def read_some(length)
        length = Native.integer(length)
        raise ArgumentError, "negative string size (or size too big)" if length.negative?

        return "".b if length.zero?

        labelled("SSL_read") { channel.read(length, context.options.anybits?(OP_IGNORE_UNEXPECTED_EOF)) }
      end

      def labelled(call)
        yield
      rescue SSLError => e
        raise SSLError, "#{call}: #{e.message}", cause: nil
      end

      def blocking
        while (result = yield).is_a?(Symbol)
          limit = io.timeout if io.respond_to?(:timeout)
          raise IO::TimeoutError, "Timed out while waiting for the peer" if !io.public_send(result, *limit) && limit
        end
        result
      end

      def nonblocking(result, raises)
        return result unless raises && result.is_a?(Symbol)

        raise SSLErrorWaitReadable, "read would block" if result == :wait_readable

        raise SSLErrorWaitWritable, "write would block"
      end

      def shake_hands(role)
        labelled("SSL_#{role} returned=1 errno=0 state=error") do
          @role ||= role
          @channel ||= Channel.new(io, role == :accept ? Native::Tls.server : start_client)
          signal = @channel.shake_hands { |event, data| event == :hello ? answer(*data) : verify_peer(data) }
          signal || tap { @is_started = true }
        end
      end

      def settings = context.__send__(:settings)

      def start_client
        if context.verify_hostname && verifies? && !hostname
          warn "verify_hostname requires hostname to be set", uplevel: 0
        end
        Native::Tls.client(settings, protocol_names(context.alpn_protocols), hostname.to_s)
      end

      def protocol_names(names)
        names = names.to_a.map { Native.bytes(it) }
        names.all? { it.size.between?(1, 255) } ? names : raise(SSLError, "protocol must be 1..255 octets long")
      end

      def answer(name, *protocols)
        switch_context(context.servername_cb&.call([self, @hostname = name])) unless name.empty?
        chosen = [context.alpn_select_cb.call(protocols)] if context.alpn_select_cb && protocols.any?
        @channel.tls.answer(settings, protocol_names(chosen), verify_mode)
      end

      def switch_context(chosen)
        return if chosen.nil?
        raise ArgumentError, "servername_cb must return an SSLContext or nil" unless chosen.is_a?(SSLContext)

        @first_context = context
        @context = chosen.tap(&:setup)
      end

      # As in OpenSSL, a context that was chosen by name cannot undo the first one's demand for a certificate.
      def verify_mode = context.verify_mode.to_i | @first_context&.verify_mode.to_i
      def verifies? = @role == :connect ? verify_mode != VERIFY_NONE : verify_mode.anybits?(VERIFY_PEER)

      def verify_peer(chain)
        @peer_chain = chain.map { X509::Certificate.new(it) }.then { it unless it.empty? }
        return if @peer_chain.nil? && @role == :accept

        store = context.__send__(:store)
        check = X509::StoreContext.new(store, peer_cert, @peer_chain)
        purpose = @role == :connect ? X509::PURPOSE_SSL_SERVER : X509::PURPOSE_SSL_CLIENT
        callback = context.verify_callback || store.verify_callback
        is_sound = check.__send__(:verify_for_tls, purpose, context.verify_depth, context.security_level) do |so_far|
          so_far &&= name_fits?(check)
          callback ? callback.call(so_far, check) : so_far
        end
        @verify_result = check.error
        raise SSLError, "certificate verify failed (#{check.error_string})" if verifies? && !is_sound
      rescue X509::CertificateError => e
        raise SSLError, "certificate verify failed (#{e.message})"
      end

      def name_fits?(check)
        return true unless check.error_depth.zero? && @role == :connect && context.verify_hostname && hostname

        return true if SSL.verify_certificate_identity(peer_cert, hostname)

        check.error = X509::V_ERR_HOSTNAME_MISMATCH
        false
      end
    end
  end
end
