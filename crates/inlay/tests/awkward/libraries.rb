# What the expressions of libraries.txt are made with. It follows helpers.rb and the fixtures of openssl and sqlite3.
Awkward::TRIED.merge(Awkward.names.grep_v(/\A(OpenSSL|SQLite3)/))
%w[coverage prism ripper socket zlib].each { require it }
[RubyVM, IO::Buffer].each(&:name)
# The classes of Prism's nodes are all made alike, so libraries.txt has a few for all.
Awkward::TRIED.merge(Awkward.names.grep(/\APrism::\w+Node\z/) + %w[Party Link Waiter])
Awkward::CLOSABLE.push(BasicSocket, Zlib::ZStream, Zlib::GzipFile, OpenSSL::SSL::SSLSocket, SQLite3::Database)
Awkward::CLOSABLE.push(SQLite3::Statement, IO::Buffer)
IO::Buffer.alias_method(:close, :free)

SOURCE = "# é\ndef a(b, *c) = b&.d(<<~E, 1r) { _1 }\n  f\#{g}\nE\n1 in [*, {h:}]\n"
RSA = OpenSSL::PKey.read(RSA_PEM)
EC = OpenSSL::PKey.read(EC_PEM)
ED = OpenSSL::PKey.generate_key("ED25519")
CERTIFICATE = issue("host.test", key: EC, subjectAltName: "DNS:host.test", **AUTHORITY).cert.to_der.freeze
GZIPPED = Zlib.gzip("héllo\n\nworld\xFF" * 9).freeze

def certificate = OpenSSL::X509::Certificate.new(CERTIFICATE)
def store = OpenSSL::X509::Store.new.add_cert(certificate)
def cipher(name, way) = OpenSSL::Cipher.new(name).tap(&way).tap(&:random_key).tap(&:random_iv).tap { it.update("abc") }
def request = OpenSSL::X509::Request.new.tap { it.public_key = EC }.sign(EC, "SHA256")
def context = OpenSSL::SSL::SSLContext.new.tap { it.add_certificate(certificate, EC) }

# What the last receiver was made with is closed, since a VM has few descriptors.
OPENED = []
def opened(*all) = OPENED.each { it.close rescue nil }.replace(all).first # rubocop:disable Lint/SuppressedException

# One of a pair of sockets, with something to read and then no more, so that no call waits.
def socket(kind = UNIXSocket, *arguments)
  one, other = kind.pair(*arguments)
  3.times { other.write("héllo\n\nworld\xFF") }
  other.close_write
  Awkward.wants_inherited = arguments.empty?
  opened(one, other)
end

def server
  path = "#{FOLDER}/socket"
  File.unlink(path) rescue nil
  opened(UNIXServer.new(path), UNIXSocket.new(path))
end

def tls(is_connected)
  ends = UNIXSocket.pair
  server, client = OpenSSL::SSL::SSLSocket.new(opened(*ends), context), OpenSSL::SSL::SSLSocket.new(ends[1])
  return client.tap { ends[0].close_write } unless is_connected

  3.times { [client.connect_nonblock(exception: false), server.accept_nonblock(exception: false)] }
  server.write("héllo\n\nworld\xFF")
  server.sysclose
  client
end

# An aggregate, a collation and an authorizer that meddle.
class Link
  def step(*) = meddle(nil)
  def finalize = meddle(1)
  def compare(*) = meddle(1)
  def call(*) = meddle(true)
end

QUERY = "select f(a), b from t where a > ? or b = :a order by b collate c".freeze

def database
  made = SQLite3::Database.new
  made.batch("create table t(a, b); insert into t values(1, 'é'), (2.5, x'FF'), (null, 'z')")
  made.define_function("f") { meddle(it) }
  made.aggregate("g", Link)
  made.collation("c", Link.new)
  opened(made)
end

def statement(sql = QUERY) = SQLite3::Statement.new(database, sql).tap { OPENED << it }

# A fiber scheduler that meddles, and gives one answer to everything.
class Waiter
  def initialize(answer) = @answer = answer
  def fiber(&) = Fiber.new(&).tap(&:resume)

  %i[block unblock io_wait io_read io_write io_select io_close kernel_sleep timeout_after address_resolve].each do |name|
    define_method(name) { |*| meddle(@answer) }
  end
end

def around(receiver, &maker)
  Awkward.around = maker
  Awkward.wants_inherited = true
  receiver
end

# Has the call on `receiver` made in a fiber, whose waits go to a scheduler.
def scheduled(receiver, answer = receiver)
  around(receiver) do |call|
    Fiber.set_scheduler(Waiter.new(answer))
    Fiber.new(&call).resume
  ensure
    Fiber.set_scheduler(nil)
  end
end

# Has the call made while its allocations are traced, and its first events meddle.
def traced(receiver)
  around(receiver) do |call|
    events = 0
    trace = TracePoint.new { (events += 1) < 30 && meddle([it.inspect, it.binding, it.self]) }
    ObjectSpace.trace_object_allocations { trace.enable(&call) }
  end
end

# A TracePoint whose call is made in its own block, at the first `event`.
def at_event(event)
  calls = []
  trace = TracePoint.new(event) { calls.pop&.call }
  around(trace) { |call| calls.push(call) && trace.enable { eval("class Link; named('a') rescue [1].each { }; end") } }
end
