# The input is DER or PEM: a certificate, a request, a key, a name or an extension. Whatever is read is then used.
require "openssl"

X509 = OpenSSL::X509
REFUSAL = OpenSSL::OpenSSLError

def exercise(bytes)
  # Ruby raises the other two for a time that is malformed or out of range.
  attempt(REFUSAL, TypeError, ArgumentError) { OpenSSL::ASN1.decode_all(bytes).each(&:to_der) }
  attempt(REFUSAL) { use_certificate(X509::Certificate.new(bytes)) }
  attempt(REFUSAL) { use_request(X509::Request.new(bytes)) }
  attempt(REFUSAL) { use_key(OpenSSL::PKey.read(bytes, "secret")) }
  attempt(REFUSAL) { use(X509::Name.new(bytes), %i[to_a to_s to_utf8 to_der hash inspect]) }
  attempt(REFUSAL) { use(X509::Extension.new(bytes), %i[to_a to_s to_der]) }
  attempt_each(%i[parse_openssl parse_rfc2253], REFUSAL, TypeError) { |name| X509::Name.public_send(name, bytes).to_der }
end

def use(object, names) = attempt_each(names, REFUSAL) { |name| object.public_send(name) }

def use_certificate(certificate)
  use(certificate, %i[to_text to_pem inspect subject_key_identifier authority_key_identifier crl_uris ocsp_uris])
  expect_same(certificate, X509::Certificate.new(certificate.to_der))
  attempt(REFUSAL) { OpenSSL::SSL.verify_certificate_identity(certificate, "a.example") }
  attempt(REFUSAL) { X509::Store.new.add_cert(certificate).verify(certificate) { true } }
  certificate.verify(certificate.public_key)
end

def use_request(request)
  use(request, %i[to_pem subject signature_algorithm])
  request.attributes.each { |attribute| use(attribute, %i[oid value to_der]) }
  request.verify(request.public_key)
end

def use_key(key)
  use(key, %i[public_to_pem private_to_der inspect])
  digest = "SHA256" unless key.oid == "ED25519"
  attempt(REFUSAL) { key.verify(digest, "x" * 64, "text") }
  # Signing with a public key is an ArgumentError in Ruby too.
  attempt(REFUSAL, ArgumentError) { key.sign(digest, "text") }
end
