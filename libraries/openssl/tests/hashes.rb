require "openssl"

def failure
  yield
rescue StandardError => e
  e.class
end

%w[md5 rmd160 sha1 SHA-224 sha2-256 sha384 RSA-SHA512 sha512-224 SHA512-256 sha3-224 sha3-256 sha3-384 sha3-512].each do |name|
  digest = OpenSSL::Digest.new(name, "a")
  copy = digest.dup << ("é" * 300)
  p [digest.name, digest.digest_length, digest.block_length, digest.base64digest, copy.base64digest]
  puts OpenSSL::HMAC.base64digest(name, "k" * 200, "text"), OpenSSL::HMAC.hexdigest(digest, "", "")
  puts OpenSSL::KDF.pbkdf2_hmac("pass", salt: "salt", iterations: 3, length: 70, hash: name).unpack1("H*")
  puts OpenSSL::KDF.hkdf("secret", salt: "", info: "use", length: 70, hash: digest).unpack1("H*")
end
p OpenSSL::Digest::SHA256.hexdigest("a"), OpenSSL::Digest::MD5.new("a"), OpenSSL::Digest.base64digest("SHA1", "a")
p OpenSSL::Digest("SHA1").new.name, OpenSSL::Digest::SHA1.new("a") == Digest::SHA1.hexdigest("a")

mac = OpenSSL::HMAC.new("key", "SHA256") << "a"
p mac, mac.dup.update("b"), mac == mac.dup, mac == mac.dup.reset, mac.reset.base64digest
puts OpenSSL::PKCS5.pbkdf2_hmac_sha1("a", "b", 2, 8).unpack1("H*")
puts OpenSSL::KDF.scrypt("a", salt: "b", N: 16, r: 2, p: 3, length: 40).unpack1("H*")

p failure { OpenSSL::Digest.new("nope") }, failure { OpenSSL::HMAC.digest("SHA1", nil, "") }
p failure { OpenSSL::KDF.pbkdf2_hmac("a", salt: "", iterations: 0, length: 1, hash: "SHA1") }
p failure { OpenSSL::KDF.hkdf("a", salt: "", info: "", length: 10_000, hash: "SHA1") }
[[3, 1, 1], [2, 0, 1], [2, 2**31, 2**31], [2**62, 8, 1], [2**16, 1, 1]].each do |n, r, lanes|
  p failure { OpenSSL::KDF.scrypt("a", salt: "", N: n, r:, p: lanes, length: 1) }
end
p OpenSSL.secure_compare("a", "a"), OpenSSL.secure_compare("a", "ab"), OpenSSL.fixed_length_secure_compare("a", "b")
p failure { OpenSSL.fixed_length_secure_compare("a", "") }, OpenSSL::Random.random_bytes(5).then { [it.size, it.encoding] }
# gc-stress: 1
