# Starts each target's corpus with pieces of the test cases.
require "digest"

FOLDERS = %w[../tests/cases ../libraries].map { |folder| File.expand_path(folder, __dir__) }

def sources(pattern)
  FOLDERS.flat_map { |base| Dir.glob("#{pattern}.rb", base:).map { |path| File.read("#{base}/#{path}").scrub } }
end

# The strings, words and here documents of some cases, found roughly.
def literals(pattern)
  sources(pattern).flat_map do |source|
    quoted = source.scan(/"(?:[^"\\\n]|\\.)*"/).map { |text| undump(text) } + source.scan(/'([^'\n]*)'/).flatten
    words = source.scan(/%w\[(.*?)\]/m).flat_map { |(list)| list.split }
    (quoted + words + source.scan(/<<~'?(\w+).*?\n(.*?)^\s*\1$/m).map(&:last)).map(&:b)
  end
end

def undump(text)
  text.undump.b
rescue RuntimeError
  text[1...-1].b
end

def two_lines(firsts, rests) = firsts.map { |first| "#{first.b}\n#{rests.sample.b}" }

def dumps
  load File.expand_path("drivers/marshal.rb", __dir__)
  shared = +"é"
  [
    [nil, true, 1, -300, 2**70, 1.5, :a, :a, :é], [shared, shared, "\xFF".b, "a".encode("UTF-16LE")], { a: 1, [] => {} },
    Hash.new(5), {}.compare_by_identity, 1..2, ("a"...), /é(?<a>b)/ix, 1/3r, 2i, Set[1], [String, Kernel],
    Time.at(1, 5, :nsec, in: "+01:00"), Time.utc(1800) + 1/3r, Date.new(2024), DateTime.new(2024), Random.new(1),
    KeyError.new("a"), NameError.new("a", :b), Errno::ENOENT.new, SystemExit.new(2), Object.new.extend(Mark), Pair.new(1, 2),
    Spot.new(1), List[1], Text.new("a"), Table[1, 2], Plain.new([]), Dumped.new(1), Packed.new("a"), [].tap { |all| all << all }
  ].map { |value| Marshal.dump(value) }
end

def signed
  %w[keys certificates].each { |name| load File.expand_path("../libraries/openssl/tests/fixtures/#{name}.rb", __dir__) }
  keys = [OpenSSL::PKey::RSA.new(1024), OpenSSL::PKey.read(EC_PEM), OpenSSL::PKey.generate_key("ED25519")]
  extensions = {
    subjectAltName: "DNS:*.example,IP:::1,email:a@example,URI:http://example", nameConstraints: "permitted;DNS:example",
    subjectKeyIdentifier: "hash", authorityKeyIdentifier: "keyid,issuer", extendedKeyUsage: "serverAuth",
    crlDistributionPoints: "URI:http://example", authorityInfoAccess: "OCSP;URI:http://example", **AUTHORITY
  }
  certificates = keys.zip(["SHA256", "SHA384", nil]).map { |key, hash| issue("é", key:, hash:, **extensions).cert }
  request = OpenSSL::X509::Request.new
  request.subject, request.public_key = certificates[0].subject, keys[1]
  request.add_attribute(OpenSSL::X509::Attribute.new("extReq", OpenSSL::ASN1::Set([OpenSSL::ASN1::Null(nil)])))
  whole = [*certificates, request.sign(keys[1], "SHA256"), *keys.first(2)]
  (whole + [request.subject, *certificates[0].extensions]).map(&:to_der) + whole.map(&:to_pem) +
    keys.flat_map { |key| [key.public_to_der, key.private_to_der, key.private_to_der("aes-128-cbc", "secret")] } +
    [keys[1].to_pem("aes-128-cbc", "secret"), "/CN=a/O=b", "CN=a\\,b+O=#0c0161"]
end

def compressed
  %w[stringio zlib].each { |name| require name }
  ["", "é\nb\n\nc", "words " * 40].flat_map do |text|
    named = Zlib::GzipWriter.new(StringIO.new).tap { |out| out.orig_name = out.comment = "a" } << text
    with_dictionary = Zlib::Deflate.new.tap { |stream| stream.set_dictionary("words") }.deflate(text, Zlib::FINISH)
    [named.finish.string, Zlib.gzip(text, level: 0) * 2, Zlib.deflate(text), Zlib.deflate(text)[2..], with_dictionary]
  end
end

def addresses
  require "socket"
  hosts = %w[127.0.0.1 ::1 ::ffff:127.0.0.1]
  data = [[1, 1, 1, 4], [2, 1, 29, 16], [2, 0, 8, 12], [10, 41, 50, 20], [2, 1, 13, 8], [2, 1, 20, 16], [1, 1, 2, 12]]
  hosts + hosts.map { |host| Socket.sockaddr_in(80, host) } + [Socket.sockaddr_un("a"), [Socket::AF_PACKET].pack("Sx18")] +
    data.map { |*numbers, size| numbers.pack("C3x#{size}") }
end

programs = sources("{language,calls,frames,lookup,objects,kernel,thread,struct}/*").flat_map { |source| source.split("\n\n") }
choices = Array.new(200) { Random.bytes(it + 100) }
patterns = sources("regexp/*").flat_map { |source| source.scan(%r{/((?:[^/\\\n]|\\.)+)/}).flatten } + literals("regexp/*")
times = literals("{date/tests,time}/*")
seeds = {
  compile: programs,
  date: two_lines(times, times.grep(/%/)),
  der: signed,
  engines: choices,
  format: literals("format/{directives,ties}").grep(/%/),
  gzip: compressed,
  hot: choices,
  json: literals("json/tests/*"),
  marshal: dumps,
  operations: choices,
  pack: two_lines(literals("format/packing"), literals("format/packing")),
  regexp: two_lines(patterns, literals("regexp/*")),
  socket: addresses,
  syntax: programs + literals("prism/tests/*"),
  yaml: literals("yaml/tests/*")
}

seeds.each do |target, inputs|
  folder = ["corpus", "corpus/#{target}"].map { |name| File.join(__dir__, name) }.each { |path| Dir.mkdir(path) unless Dir.exist?(path) }.last
  inputs.each { |input| File.binwrite(File.join(folder, Digest::SHA1.hexdigest(input)), input) if input.bytesize <= 1024 }
end
