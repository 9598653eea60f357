require_relative "fixtures/certificates"
require_relative "fixtures/keys"

X509 = OpenSSL::X509

name = X509::Name.new([%w[C US], ["O", "é, a+b"], ["CN", "host"]])
p name, name.to_a, name.hash, name.to_s, name.to_s(X509::Name::RFC2253), name.to_s(X509::Name::ONELINE)
p X509::Name.parse_rfc2253(name.to_s(X509::Name::RFC2253)) == name, X509::Name.new(name.to_der).eql?(name)
p X509::Name.parse("/CN=A  b") == X509::Name.parse("CN=a B"), name.dup.add_entry("OU", "x", loc: 1, set: 1).to_s, name.to_a.size

key = OpenSSL::PKey.read(RSA_PEM)
cert = issue("host", key:, basicConstraints: "critical,CA:TRUE,pathlen:1", keyUsage: "digitalSignature, cRLSign, decipherOnly",
                     extendedKeyUsage: "serverAuth,clientAuth", subjectKeyIdentifier: "hash",
                     authorityKeyIdentifier: "keyid:always,issuer:always", nsComment: "hello",
                     subjectAltName: "DNS:a.test,IP:10.0.0.1,IP:::1,email:a@b.test,URI:http://a.test/",
                     authorityInfoAccess: "OCSP;URI:http://o.test,caIssuers;URI:http://i.test",
                     crlDistributionPoints: "URI:http://c.test", "1.2.3": "ASN1:UTF8String:x",
                     nameConstraints: "permitted;DNS:test,excluded;IP:10.0.0.0/255.0.0.0").cert
cert.not_before = Time.utc(2000)
cert.not_after = Time.utc(2060)
cert.sign(key, "SHA256")
copy = X509::Certificate.new(cert.to_pem)
puts copy.to_text, copy.to_pem
p copy == cert, copy.verify(key), copy.check_private_key(key), copy.ocsp_uris, copy.ca_issuer_uris, copy.crl_uris
p copy.authority_key_identifier == copy.subject_key_identifier, copy.extensions.first.to_h, X509::Certificate.load(cert.to_pem * 2).size
copy.serial = 2
p copy.verify(key), (0...cert.to_der.size).step(5).map { |size| failure { X509::Certificate.new(cert.to_der[0, size]) } }.uniq

request = X509::Request.new
request.subject = name
request.public_key = key
request.add_attribute(X509::Attribute.new("extReq", OpenSSL::ASN1::Set([OpenSSL::ASN1::Sequence([cert.extensions.first])])))
request = X509::Request.new(request.sign(key, "SHA256").to_pem)
p request.verify(request.public_key), request.attributes.map(&:oid), OpenSSL::Digest.hexdigest("MD5", request.to_der)

hosts = %w[a.test A.TEST b.a.test c.b.a.test .a.test wx.test w.test xn--a.test cn.test 10.0.0.1 ::1 10.0.0.2]
["DNS:a.test", "DNS:*.a.test", "DNS:w*.test,DNS:x*.test", "DNS:*.*.test,DNS:b.*.test", "IP:10.0.0.1,IP:::1", "email:a@a.test"].each do |names|
  named = issue("cn.test", subjectAltName: names).cert
  p hosts.select { OpenSSL::SSL.verify_certificate_identity(named, it) }
end
