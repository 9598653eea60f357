# frozen_string_literal: true

require "openssl/asn1"
require "openssl/pkey"

module OpenSSL
  # Certificates, and the checking of their chains.
  module X509
    class CertificateError < OpenSSLError; end
    class ExtensionError < OpenSSLError; end
    class NameError < OpenSSLError; end
    class RequestError < OpenSSLError; end
    class StoreError < OpenSSLError; end

    DEFAULT_CERT_AREA = "/etc/ssl"
    DEFAULT_CERT_DIR = "/etc/ssl/certs"
    DEFAULT_CERT_FILE = "/etc/ssl/cert.pem"
    DEFAULT_PRIVATE_DIR = "/etc/ssl/private"
    DEFAULT_CERT_DIR_ENV = "SSL_CERT_DIR"
    DEFAULT_CERT_FILE_ENV = "SSL_CERT_FILE"

    V_FLAG_USE_CHECK_TIME = 0x2
    V_FLAG_CRL_CHECK = 0x4
    V_FLAG_CRL_CHECK_ALL = 0x8
    V_FLAG_IGNORE_CRITICAL = 0x10
    V_FLAG_CHECK_SS_SIGNATURE = 0x4000
    V_FLAG_TRUSTED_FIRST = 0x8000
    V_FLAG_PARTIAL_CHAIN = 0x80000
    V_FLAG_NO_ALT_CHAINS = 0x100000
    V_FLAG_NO_CHECK_TIME = 0x200000

    PURPOSE_SSL_CLIENT = 1
    PURPOSE_SSL_SERVER = 2
    PURPOSE_ANY = 7

    V_OK = 0
    ERRORS = {
      UNSPECIFIED: [1, "unspecified certificate verification error"],
      UNABLE_TO_GET_ISSUER_CERT: [2, "unable to get issuer certificate"],
      UNABLE_TO_GET_CRL: [3, "unable to get certificate CRL"],
      CERT_SIGNATURE_FAILURE: [7, "certificate signature failure"],
      CERT_NOT_YET_VALID: [9, "certificate is not yet valid or the system clock is incorrect"],
      CERT_HAS_EXPIRED: [10, "certificate has expired"],
      DEPTH_ZERO_SELF_SIGNED_CERT: [18, "self-signed certificate"],
      SELF_SIGNED_CERT_IN_CHAIN: [19, "self-signed certificate in certificate chain"],
      UNABLE_TO_GET_ISSUER_CERT_LOCALLY: [20, "unable to get local issuer certificate"],
      UNABLE_TO_VERIFY_LEAF_SIGNATURE: [21, "unable to verify the first certificate"],
      CERT_CHAIN_TOO_LONG: [22, "certificate chain too long"],
      CERT_REVOKED: [23, "certificate revoked"],
      PATH_LENGTH_EXCEEDED: [25, "path length constraint exceeded"],
      INVALID_PURPOSE: [26, "unsuitable certificate purpose"],
      CERT_UNTRUSTED: [27, "certificate not trusted"],
      CERT_REJECTED: [28, "certificate rejected"],
      KEYUSAGE_NO_CERTSIGN: [32, "key usage does not include certificate signing"],
      UNHANDLED_CRITICAL_EXTENSION: [34, "unhandled critical extension"],
      INVALID_EXTENSION: [41, "invalid or inconsistent certificate extension"],
      PERMITTED_VIOLATION: [47, "permitted subtree violation"],
      EXCLUDED_VIOLATION: [48, "excluded subtree violation"],
      APPLICATION_VERIFICATION: [50, "application verification failure"],
      UNSUPPORTED_CONSTRAINT_TYPE: [51, "unsupported name constraint type"],
      HOSTNAME_MISMATCH: [62, "hostname mismatch"],
      IP_ADDRESS_MISMATCH: [64, "IP address mismatch"],
      EE_KEY_TOO_SMALL: [66, "EE certificate key too weak"],
      CA_KEY_TOO_SMALL: [67, "CA certificate key too weak"],
      CA_MD_TOO_WEAK: [68, "CA signature digest algorithm too weak"],
      INVALID_CA: [79, "invalid CA certificate"]
    }.to_h { |name, (code, text)| [const_set("V_ERR_#{name}", code), text] }.merge(V_OK => "ok").freeze
    private_constant :ERRORS
  end
end

require "openssl/x509/name"
require "openssl/x509/general_name"
require "openssl/x509/extension"
require "openssl/x509/extension_factory"
require "openssl/x509/signed"
require "openssl/x509/certificate"
require "openssl/x509/request"
require "openssl/x509/profile"
require "openssl/x509/store"
require "openssl/x509/store_context"
