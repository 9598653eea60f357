# frozen_string_literal: true

module OpenSSL
  module SSL
    # A listening socket whose connections speak TLS.
    class SSLServer
      include SocketForwarder

      # Whether `accept` also makes the handshake.
      attr_accessor :start_immediately

      def initialize(server, context)
        @server = server
        @context = context
        @start_immediately = true
      end

      def to_io = @server
      def listen(backlog = Socket::SOMAXCONN) = @server.listen(backlog)
      def shutdown(how = Socket::SHUT_RDWR) = @server.shutdown(how)
      def close = @server.close

      def accept
        io, = @server.accept
        socket = SSLSocket.new(io, @context, sync_close: true)
        accepted = start_immediately ? socket.accept : socket
      ensure
        io&.close unless accepted
      end
    end
  end
end
