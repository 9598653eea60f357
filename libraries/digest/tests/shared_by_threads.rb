# Of long updates from several threads, none is lost.
require "digest"

text = "0123456789abcdef" * 200_000
shared = Digest::SHA256.new
Array.new(3) { Thread.new { 2.times { shared << text } } }.each(&:join)
alone = Digest::SHA256.new
6.times { alone << text }
p shared == alone

frozen = Digest::MD5.new.freeze
puts frozen.hexdigest, frozen.block_length
