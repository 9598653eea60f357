require "openssl"

def failure
  yield
rescue StandardError => e
  e.class
end

def start(name, direction, iv_len = nil)
  cipher = OpenSSL::Cipher.new(name).public_send(direction)
  cipher.iv_len = iv_len if iv_len
  cipher.key = Random.new(1).bytes(cipher.key_len)
  cipher.iv = "\xFF".b * cipher.iv_len
  cipher.auth_data = "header" if cipher.authenticated?
  cipher
end

def in_pieces(cipher, text)
  text = text.dup
  [0, 1, 15, 16, 17, 64, 1000].map { cipher.update(text.slice!(0, it)) } << cipher.final
end

def flip(bytes, bit) = bytes.dup.tap { it.setbyte(bit / 8, it.getbyte(bit / 8) ^ (1 << (bit % 8))) }

TEXT = Random.new(2).bytes(200)
names = %w[128 192 256].product(%w[cbc ctr ecb gcm]).map { |bits, mode| ["aes-#{bits}-#{mode}"] }
(names + [["chacha20-poly1305"], ["aes-256-gcm", 8], ["aes-256-gcm", 16], ["aes-128-gcm", 32]]).each do |name, iv_len|
  writer = start(name, :encrypt, iv_len)
  pieces = in_pieces(writer, TEXT)
  p [writer.name, writer.block_size, pieces.map(&:size), OpenSSL::Digest::MD5.hexdigest(pieces.join)]
  reader = start(name, :decrypt, iv_len)
  puts((reader.auth_tag = writer.auth_tag).unpack1("H*")) if writer.authenticated?
  pieces = in_pieces(reader, pieces.join)
  p pieces.map(&:size), pieces.join == TEXT
end

%w[aes-128-gcm chacha20-poly1305].each do |name|
  writer = start(name, :encrypt)
  sealed = writer.update("pay 10") + writer.final
  read = lambda do |text, tag, extra = ""|
    reader = start(name, :decrypt)
    reader.auth_data = extra
    reader.auth_tag = tag
    reader.update(text) + reader.final
  end
  tag = writer.auth_tag
  p read.(sealed, tag), read.(sealed, writer.auth_tag(12))
  p Array.new(128) { |bit| failure { read.(sealed, flip(tag, bit)) } }.tally
  p failure { read.(sealed.chop, tag) }, failure { read.(sealed, tag, "x") }, failure { read.(sealed, "") }
  p failure { read.(sealed, "#{tag}x") }, failure { writer.auth_tag = tag }
end

writer = start("aes256", :encrypt)
sealed = writer.update("a" * 20, "old".b)
copy = writer.dup
sealed += writer.final
p copy.final == sealed[16..], writer.reset.update("a" * 20) + writer.final == sealed
[sealed.chop, sealed[0, 16], ""].each { |text| p failure { start("aes256", :decrypt).then { it.update(text) + it.final } } }
unpadded = start("aes256", :decrypt).tap { it.padding = 0 }
p unpadded.update(sealed), unpadded.final

old = OpenSSL::Cipher::AES.new(128, :CBC).encrypt
old.pkcs5_keyivgen("password", "8 octets", 2, "SHA1")
puts((old.update("a") + old.final).unpack1("H*"))
p failure { OpenSSL::Cipher.new("nope") }, failure { OpenSSL::Cipher.new("aes128").update("a") }
p failure { old.key = "short" }, failure { old.iv = "short" }, failure { old.auth_tag }, old.random_iv.size
