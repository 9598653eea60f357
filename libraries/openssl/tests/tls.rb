require "socket"
require "tempfile"
require_relative "fixtures/certificates"
require_relative "fixtures/keys"

SSL = OpenSSL::SSL
ROOT = issue("root", **AUTHORITY)
MIDDLE = issue("middle", by: ROOT, **AUTHORITY)
HOST = issue("host", by: MIDDLE, subjectAltName: "DNS:host.test")
RSA_HOST = issue("host.test", by: ROOT, key: OpenSSL::PKey.read(RSA_PEM), version: 0)
DEMANDS = { cert_store: store_of(ROOT), verify_mode: SSL::VERIFY_PEER | SSL::VERIFY_FAIL_IF_NO_PEER_CERT }.freeze

def context_of(settings) = SSL::SSLContext.new.tap { |context| settings.each { context.public_send("#{_1}=", _2) } }
def showing(party) = { cert: party.cert, key: party.key, extra_chain_cert: [MIDDLE.cert] }

def pair(server = {}, client = {}, name = "host.test")
  one, other = UNIXSocket.pair
  context = SSL::SSLContext.new.tap { it.set_params({ cert_store: store_of(ROOT) }.merge(client)) }
  sockets = [SSL::SSLSocket.new(one, context_of(showing(HOST).merge(server))), SSL::SSLSocket.new(other, context)]
  sockets.last.hostname = name
  sockets.each { it.sync_close = true }
end

def connected(...)
  server, client = pair(...)
  [Thread.new { server.accept }, client.connect].then { [it.first.value, it.last] }
end

def try(title, ...)
  server, client = pair(...)
  thread = Thread.new do
    server.accept.puts(server.peer_cert&.subject.to_s)
  rescue SSL::SSLError, SystemCallError
    nil
  end
  puts "#{title}: #{[client.connect.gets, client.ssl_version, client.cipher[0], client.alpn_protocol, client.verify_result]}"
rescue SSL::SSLError => e
  puts "#{title}: refused#{e.message[/ \(.*\)\z/] if e.message.include?("verify failed")}"
ensure
  client.close
  thread.join
  server.close
end

[:TLS1_2, :TLS1_3].each do |max_version|
  try("plain", { max_version: })
  try "RSA and version 1", { max_version:, **showing(RSA_HOST) }
  try "wrong name", { max_version: }, {}, "other.test"
  try "no middle", { max_version:, extra_chain_cert: [] }
  try "no roots", { max_version: }, { cert_store: store_of }
  try "unverified", { max_version: }, { cert_store: store_of, verify_mode: SSL::VERIFY_NONE }
  demands = { max_version:, **DEMANDS }
  try "client's certificate", demands, showing(issue("client", by: MIDDLE))
  try "without one", demands
  try "with a false one", demands, showing(issue("client", by: issue("middle", **AUTHORITY)))
  try "optional", { **demands, verify_mode: SSL::VERIFY_PEER }
end
try "expired", showing(issue("host.test", by: MIDDLE, days: -2..-1))
try "for clients", showing(issue("host.test", by: MIDDLE, extendedKeyUsage: "clientAuth"))
try "weak hash", { security_level: 0, **showing(issue("host.test", by: MIDDLE, hash: "SHA1")) }
own = issue("host.test", basicConstraints: "critical,CA:TRUE")
Tempfile.create do |file|
  File.write(file, own.cert.to_pem)
  try "ca_file", showing(own), { cert_store: nil, ca_file: file.path }
end
try "callback allows", showing(own), { verify_callback: proc { true } }
try "callback refuses", {}, { verify_callback: proc { false } }
try "no common version", { max_version: :TLS1_2 }, { min_version: :TLS1_3 }
try "suites", { max_version: :TLS1_2 }, { ciphers: "ECDHE+AESGCM:!AES256" }
try "by name", { servername_cb: ->((_, name)) { context_of(showing(issue(name, by: MIDDLE))) } }, {}, "other.test"
try "a name does not lift the demand", { servername_cb: proc { context_of(showing(HOST)) }, **DEMANDS }
try "ALPN", { alpn_select_cb: :last.to_proc }, { alpn_protocols: %w[h2 http/1.1] }

server, client = connected
p client.peer_cert_chain.map { it.subject.to_s }, client.post_connection_check("host.test"), failure { client.post_connection_check("x") }
p client.export_keying_material("label", 8) == server.export_keying_material("label", 8)
p server.read_nonblock(1, exception: false), failure { server.read_nonblock(1) }
client << "one\ntwo\r\nthree\n"
p server.sysread(1), server.pending, server.gets, server.gets(chomp: true), server.gets("\n", 2), server.readpartial(9, +"")
text = Random.new(1).bytes(1_000_000)
threads = [Thread.new { client.write(text) }, Thread.new { client.read(text.size) }]
server.write(server.read(text.size))
p threads.first.value, threads.last.value == text
sent = 0
while (count = client.write_nonblock(text[sent, 9999], exception: false)).is_a?(Integer)
  sent += count
end
reader = Thread.new { server.read }
count = client.write(text[sent, 9999])
# Closing does not wait for room to say so.
Thread.pass while server.to_io.wait_readable(0)
client.close
p reader.value == text[0, sent + count], server.eof?, server.read(1), failure { server.readpartial(1) }

# A stream that is cut short or changed is never taken for a whole one.
server, client = connected
client.io.close_write
p failure { server.read }
server, client = connected
client.io.write("\x17\x03\x03\x00\x20#{"a" * 32}")
p failure { server.read(1) }
server, client = pair
client.io.write("GET / HTTP/1.0\r\n\r\n")
p failure { server.accept }, failure { client.sysread(1) }
