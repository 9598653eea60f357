require_relative "fixtures/certificates"
require_relative "fixtures/keys"

PKey = OpenSSL::PKey
def sum(bytes) = OpenSSL::Digest.hexdigest("MD5", bytes)

rsa = PKey::RSA.new(RSA_PEM)
ec = PKey.read(EC_PEM)
edwards = PKey.new_raw_private_key("ED25519", "k" * 32)
[rsa, ec, edwards].each do |key|
  forms = [key.public_to_der, key.public_to_pem, key.private_to_der, key.private_to_pem]
  forms += [key.to_der, key.to_pem] unless key.equal?(edwards)
  p key.oid, forms.map { sum(it) }, forms.all? { PKey.read(it).compare?(key) }
  p (1...key.private_to_der.size).step(7).map { |size| failure { PKey.read(key.private_to_der[0, size], "") } }.uniq
  sealed = key.private_to_pem("aes-256-cbc", "secret")
  p PKey.read(sealed) { "secret" }.private_to_der == key.private_to_der, failure { PKey.read(sealed, "wrong") }
end
p [EC_UNDER_PASSWORD, PKCS8_UNDER_PASSWORD, ec.export(OpenSSL::Cipher.new("aes256"), "secret")].map { PKey::EC.new(it, "secret").to_pem == EC_PEM }
p failure { PKey::RSA.new(EC_PEM) }, failure { PKey::EC.new("nonsense") }, failure { PKey.read("") }
p Marshal.load(Marshal.dump(rsa)).to_pem == RSA_PEM, PKey.read("notes\r\n#{RSA_PEM.gsub("\n", "\r\n")}").private?

public = rsa.public_key
p public.private?, public.d, rsa.params.transform_values { sum(it.to_s) }, rsa.n == rsa.p * rsa.q, public.to_pem.lines.first
%w[MD5 SHA1 SHA256 SHA512].each do |hash|
  signature = rsa.sign(hash, "text")
  p [sum(signature), public.verify(hash, signature, "text"), public.verify(hash, signature, "next"), public.verify(hash, signature.chop, "text")]
end
signature = rsa.sign_pss("SHA256", "text", salt_length: :digest, mgf1_hash: "SHA256")
p [signature, PSS_SIGNATURE].product([:auto, :digest, 20]).map { public.verify_pss("SHA256", _1, "text", salt_length: _2, mgf1_hash: "SHA256") }
p rsa.private_decrypt(OAEP_TEXT, PKey::RSA::PKCS1_OAEP_PADDING), rsa.private_decrypt(public.public_encrypt("text"))
options = { rsa_padding_mode: "oaep", rsa_oaep_md: "SHA256", rsa_mgf1_md: "SHA1" }
p rsa.decrypt(public.encrypt("text", options), options), failure { rsa.decrypt(OAEP_TEXT, options) }
p sum(rsa.private_encrypt("text")), public.public_decrypt(rsa.private_encrypt("text")), sum(public.public_encrypt("a" * 256, 3))
p failure { public.public_encrypt("a" * 300) }, failure { public.sign("SHA1", "") }, failure { public.public_decrypt(OAEP_TEXT) }
fresh = PKey::RSA.generate(1024, 3)
p fresh.n.num_bits, fresh.e.to_i, PKey.read(fresh.to_der).iqmp.mod_mul(fresh.q, fresh.p).one?, failure { PKey::RSA.new(8) }

p ec.verify("SHA384", [EC_SIGNATURE].pack("H*"), "text"), failure { ec.verify("SHA384", "junk", "text") }
p ec.private_key.to_s(16), ec.public_key.to_octet_string(:compressed).unpack1("H*")
%w[prime256v1 secp384r1 secp521r1].each do |curve|
  one, other = Array.new(2) { PKey::EC.generate(curve) }
  p [one.group.curve_name, one.group.degree, one.to_der.size, one.derive(other) == other.dh_compute_key(one.public_key)]
  p %w[SHA1 SHA512].flat_map { |hash| [one, other].map { PKey.read(it.public_to_der).verify(hash, one.sign(hash, "text"), "text") } }
  p failure { PKey::EC::Point.new(one.group, one.public_key.to_bn + 1) }
end
p sum(edwards.sign(nil, "text")), %w[text next].map { edwards.verify(nil, edwards.sign(nil, "text"), it) }
