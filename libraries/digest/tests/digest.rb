require "digest"
require "digest/sha2"
require "securerandom"

[Digest::MD5, Digest::SHA1, Digest::SHA256, Digest::SHA384, Digest::SHA512].each do |function|
  digest = function.new << "a"
  copy = digest.dup.update("é" * 1000)
  p digest, copy.base64digest, digest == function.hexdigest("a"), digest.digest_length, digest.block_length
  p digest.hexdigest!, digest == function.new, function.digest("").encoding
end
p Digest::SHA2.new(384).update("abc"), Digest(:MD5), Digest.hexencode("\xFFa")

class Checksum < Digest::Class
  def initialize = reset
  def reset = tap { @sum = 0 }
  def update(text) = tap { @sum += text.sum }
  def finish = [@sum].pack("n")
end
p Checksum.hexdigest("abc"), Checksum.new.update("a").size

p SecureRandom.hex(5).match?(/\A\h{10}\z/), SecureRandom.bytes(3).size, SecureRandom.base64.size
p SecureRandom.uuid.match?(/\A\h{8}-\h{4}-4\h{3}-[89ab]\h{3}-\h{12}\z/), SecureRandom.uuid_v7[14]
p Array.new(400) { SecureRandom.random_number(1..3) }.uniq.sort, SecureRandom.rand.class, SecureRandom.hex != SecureRandom.hex
random = Random.new(7)
p random.hex(4), random.urlsafe_base64(5), random.uuid, random.alphanumeric(10), random.alphanumeric(3, chars: %w[x y])
