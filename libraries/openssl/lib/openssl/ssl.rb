# frozen_string_literal: true

require "openssl/x509"

module OpenSSL
  # TLS 1.2 and 1.3, over any IO.
  module SSL
    class SSLError < OpenSSLError; end

    class SSLErrorWaitReadable < SSLError
      include IO::WaitReadable
    end

    class SSLErrorWaitWritable < SSLError
      include IO::WaitWritable
    end

    VERIFY_NONE = 0
    VERIFY_PEER = 1
    VERIFY_FAIL_IF_NO_PEER_CERT = 2
    VERIFY_CLIENT_ONCE = 4

    SSL2_VERSION = 0x2
    SSL3_VERSION = 0x300
    TLS1_VERSION = 0x301
    TLS1_1_VERSION = 0x302
    TLS1_2_VERSION = 0x303
    TLS1_3_VERSION = 0x304

    OP_IGNORE_UNEXPECTED_EOF = 0x80
    OP_CIPHER_SERVER_PREFERENCE = 0x400000
    OP_NO_TLSv1_2 = 0x8000000
    OP_NO_TLSv1_3 = 0x20000000

    # These turn off what is never on here, or work around the faults of peers that are too old to be spoken to.
    OP_ALL = 0x80000850
    OP_DONT_INSERT_EMPTY_FRAGMENTS = 0x800
    OP_LEGACY_SERVER_CONNECT = 0x4
    OP_NO_COMPRESSION = 0x20000
    OP_NO_RENEGOTIATION = 0x40000000
    OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION = 0x10000
    OP_NO_SSLv2 = 0
    OP_NO_SSLv3 = 0x2000000
    OP_NO_TICKET = 0x4000
    OP_NO_TLSv1 = 0x4000000
    OP_NO_TLSv1_1 = 0x10000000
    OP_SINGLE_DH_USE = 0
    OP_SINGLE_ECDH_USE = 0

    class << self
      # Whether `certificate` is for a host's name or address, by the rules of RFC 6125.
      def verify_certificate_identity(certificate, hostname)
        address = Native.ip_address(hostname)
        profile = certificate.__send__(:profile)
        return profile.addresses.include?(address) if address

        profile.host_patterns.any? { verify_hostname(hostname, it) }
      end

      # A pattern may have one star, in its first label, which then stands for a part of one label.
      def verify_hostname(hostname, pattern)
        return false unless hostname.ascii_only? && pattern.ascii_only?

        label, *domain = hostname.downcase.split(".")
        first, *rest = pattern.downcase.split(".")
        return false unless label && first && domain == rest
        return label == first unless first.count("*") == 1 && rest.any?

        prefix, _, suffix = first.partition("*")
        return false if label.start_with?("xn--") && first != "*"

        label.size >= first.size && label.start_with?(prefix) && label.end_with?(suffix)
      end
    end
  end
end

require "openssl/buffering"
require "openssl/ssl/suites"
require "openssl/ssl/context"
require "openssl/ssl/channel"
require "openssl/ssl/socket"
require "openssl/ssl/server"
