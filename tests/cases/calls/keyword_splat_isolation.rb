# Passing a hash as keywords never changes it, however often the call runs, and what
# the callee does to its **rest stays with the callee.
def take(host:, **rest) = [host, rest]
def scribble(**options) = options.merge!(seen: true).size
def positional(options) = options.merge!(seen: true).size
def splatted(*args) = args.last.merge!(seen: true).size
def anonymous(**) = scribble(**)
def forwarded(...) = positional(...)

class Client
  attr_reader :options
  def initialize(**options) = @options = options
end

class SecureClient < Client
  def initialize(host:, **options)
    options[:secure] = true
    super
  end
end

def report(label)
  settings = { host: "h", port: 1 }
  results = Array.new(300) { yield settings }.uniq
  frozen = yield({ host: "h", port: 1 }.freeze)
  puts "#{label}: #{results} frozen: #{frozen} caller has #{settings}"
end

report("named and rest") { take(**it) }
report("rest changed") { scribble(**it) }
report("into a positional") { positional(**it) }
report("into *args") { splatted(**it) }
report("anonymous") { anonymous(**it) }
report("forwarded") { forwarded(**it) }
report("lambda") { |s| ->(port:, **rest) { rest.clear; port }.call(**s) }
report("stored by initialize") { Client.new(**it).options.delete(:port) }
report("through super") { SecureClient.new(**it).options.sort }

def literal = Client.new(retries: 3)
puts "literal keywords are fresh: #{Array.new(300) { literal.options[:retries] += 1 }.uniq}"

# gc-stress: 1
