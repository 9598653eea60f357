# frozen_string_literal: true

module OpenSSL
  module SSL
    # Moves the records of one connection between rustls and an IO. No method waits: where one cannot go on, it gives
    # :wait_readable or :wait_writable.
    #
    # Invariant: it reads no byte beyond the record that it needs, so `select` on the IO sees the next.
    # Invariant: after a failure it sends nothing but an alert, and gives no plaintext.
    class Channel
      HEADER = 5
      RECORD = 16_384
      # A fatal "bad certificate". rustls has no way to be asked for one, so it goes in the clear.
      REFUSAL = [21, TLS1_2_VERSION, 2, 2, 42].pack("CnnCC").freeze

      attr_reader :tls

      def initialize(io, tls)
        @io = io
        @tls = tls
        # One thread may read while another writes.
        @lock = Thread::Mutex.new
        @header = @plaintext = @unsent = "".b
        @body_left = 0
      end

      def pending = @plaintext.bytesize
      def open? = @is_open && !@failure

      # Goes on with the handshake, and gives nil at its end. It yields `:hello` and `:chain`, with the data, for the
      # script to judge. That comes before whatever rustls has to say in return.
      def shake_hands(&)
        until @is_open
          guard { judge(&) }
          signal = flush || (receive unless (@is_open = @tls.established?))
          return signal if signal
          raise @failure = SSLError.new("the peer closed the connection") if @tls.closed_by_peer? && !@is_open
        end
      end

      # At most `length` bytes, or nil at the end.
      def read(length, ignores_eof)
        while @plaintext.empty?
          return if @tls.closed_by_peer?

          signal = receive(ignores_eof)
          return (signal unless signal == :eof) if signal
        end
        @lock.synchronize { @plaintext.byteslice(0, length).tap { @plaintext = @plaintext.byteslice(it.bytesize..) } }
      end

      # Seals at most a record of `data` for `flush` to send, and gives how much that was.
      def queue(data)
        raise SSLError, "protocol is shutdown" if @is_shut_down
        return resume(data) if @in_flight

        record = data.byteslice(0, RECORD)
        @lock.synchronize do
          guard { @tls.write(record) }
          @unsent += @tls.output
        end
        record.bytesize
      end

      def write(data)
        count = queue(data)
        signal = flush
        @in_flight = data.byteslice(0, count) if signal && count.positive?
        signal || count
      end

      # Gives nil once all is sent.
      def flush
        @lock.synchronize do
          guard { @unsent += @tls.output }
          send_unsent
        end
      end

      def shut_down
        return if @is_shut_down || !open?

        @is_shut_down = true
        @tls.close
        flush
      rescue IOError, SystemCallError
        nil
      end

      private

      # As with OpenSSL, a write that had to wait is made again with the same data, which is not sealed twice.
      def resume(data)
        raise SSLError, "bad write retry" unless data.start_with?(@in_flight)

        @in_flight.bytesize.tap { @in_flight = nil }
      end

      # Runs a step that may spoil the connection. However it is left early, the connection is not used again.
      def guard
        raise @failure if @failure

        is_done = false
        yield
        is_done = true
      rescue SSLError => e
        @failure ||= e
        raise
      ensure
        abandon if is_done == false
      end

      def abandon
        @failure ||= SSLError.new("the connection was interrupted")
        output = @tls.output
        @unsent += @is_judging ? REFUSAL : output
        send_unsent
      rescue IOError, SystemCallError
        nil
      end

      def judge
        @tls.hello&.then { yield :hello, it }
        return if @has_judged || !(chain = @tls.peer_chain)

        @is_judging = true
        yield :chain, chain
        @is_judging = false
        @has_judged = true
      end

      def send_unsent
        until @unsent.empty?
          sent = @io.write_nonblock(@unsent, exception: false)
          return sent if sent.is_a?(Symbol)

          @unsent = @unsent.byteslice(sent..)
        end
      end

      # Takes in some of a record, and gives nil if there was any.
      def receive(ignores_eof = false)
        @lock.synchronize do
          raise @failure if @failure

          bytes = @io.read_nonblock(@body_left.nonzero? || (HEADER - @header.bytesize), exception: false)
          next bytes if bytes.is_a?(Symbol)
          next :eof if bytes.nil? && ignores_eof

          guard { take_in(bytes || raise(SSLError, "unexpected eof while reading")) }
          nil
        end
      end

      def take_in(bytes)
        @plaintext += @tls.receive(bytes)
        return @body_left -= bytes.bytesize if @body_left.positive?

        @header += bytes
        return if @header.bytesize < HEADER

        @body_left = @header.unpack1("n", offset: 3)
        @header = "".b
      end
    end
    private_constant :Channel
  end
end
